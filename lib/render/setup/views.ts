import { authView } from "../../features/auth/view.ts";
import { createdView } from "../../features/common/created_view.ts";
import { checkView, setupView } from "../../features/setup/view.ts";

export const setupViews = { auth: authView, check: checkView, created: createdView, setup: setupView };
