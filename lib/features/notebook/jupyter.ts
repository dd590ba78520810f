import { asObject, parseIfJson } from "../../model/json.ts";

export const INSTALL_JUPYTER = "pip install jupyterlab";
export const INSTALL_KERNEL = "deno jupyter --install";

/** Whether Jupyter is on the PATH, and whether it knows Deno's kernel. */
export async function findJupyter(): Promise<{ jupyter: boolean; kernel: boolean }> {
  try {
    const { success, stdout } = await new Deno.Command("jupyter", { args: ["kernelspec", "list", "--json"] })
      .output();
    const { kernelspecs } = asObject(parseIfJson(new TextDecoder().decode(stdout)));
    return { jupyter: success, kernel: "deno" in asObject(kernelspecs) };
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return { jupyter: false, kernel: false };
    throw error;
  }
}
