/** The function host on Node. It runs under tsx, which adds TypeScript and path aliases. */
import { host } from "../function_host.js";

host((url) => import(url));
