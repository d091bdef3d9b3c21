// What runs both in Node and in a browser.
import { formatCases } from "./format.cases.js";
import { keyCases } from "./keys.cases.js";
import { kindCases } from "./kinds.cases.js";

export const cases = { ...formatCases, ...keyCases, ...kindCases };
