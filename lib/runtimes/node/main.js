/** The host on Node, which tsx has taught TypeScript and the project's aliases. */
import { host } from "../function_host.js";

host((url) => import(url));
