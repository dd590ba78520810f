export type * from "../../model/skill.ts";
export { listSkills, scanSkills, showSkill } from "./skills.ts";
