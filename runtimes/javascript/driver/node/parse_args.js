// `util.parseArgs`.

import { codedError, unavailable } from "../errors/codes.js";
import { process } from "./process.js";

const hasScript = () =>
  !process.execArgv.some((/** @type {string} */ word) =>
    /^(-e|-p|-pe|--print|--eval(=.*)?)$/s.test(word),
  );

/** @typedef {{ type: "string" | "boolean", short?: string, multiple?: boolean, default?: unknown }} Option */

/** @param {string} code @param {string} message */
const refusal = (code, message) => codedError(TypeError, `ERR_PARSE_ARGS_${code}`, message);

/** @param {Option | undefined} option @param {string} name @param {string} raw @param {string | undefined} value @param {boolean} inline */
function check(option, name, raw, value, inline) {
  if (!option) throw refusal("UNKNOWN_OPTION", `Unknown option '${raw}'`);
  const spelling = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  if (option.type === "boolean") {
    if (value !== undefined)
      throw refusal("INVALID_OPTION_VALUE", `Option '${spelling}' does not take an argument`);
  } else if (value === undefined) {
    throw refusal("INVALID_OPTION_VALUE", `Option '${spelling} <value>' argument missing`);
  } else if (!inline && /^-./.test(value)) {
    throw refusal("INVALID_OPTION_VALUE", `Option '${raw}' argument is ambiguous.`);
  }
}

/** @param {Record<string, any>} [config] */
export function parseArgs(config = {}) {
  const {
    args = process.argv.slice(hasScript() ? 2 : 1),
    strict = true,
    allowPositionals = !strict,
    allowNegative,
  } = config;
  if (config.tokens) throw unavailable("util.parseArgs's option tokens");
  /** @type {Record<string, Option>} */
  const options = Object.assign(Object.create(null), config.options);
  /** @type {string[]} */
  const rest = [...args];
  const values = Object.create(null);
  /** @type {string[]} */
  const positionals = [];

  /** @param {string} given @param {string} raw @param {string} [inline] */
  function store(given, raw, inline) {
    const negated = allowNegative && given.startsWith("no-") && !(given in options);
    const name = negated ? given.slice(3) : given;
    const option = options[name];
    const value = inline ?? (option?.type === "string" && !negated ? rest.shift() : undefined);
    if (strict)
      check(
        negated && option?.type !== "boolean" ? undefined : option,
        name,
        raw,
        value,
        inline !== undefined,
      );
    values[name] = option?.multiple
      ? [...(values[name] ?? []), value ?? !negated]
      : (value ?? !negated);
  }

  for (let arg; (arg = rest.shift()) !== undefined;) {
    if (arg === "--") {
      positionals.push(...rest.splice(0));
    } else if (arg.startsWith("--")) {
      const [raw, ...value] = arg.split("=");
      store(raw.slice(2), raw, value.length > 0 ? value.join("=") : undefined);
    } else if (/^-./.test(arg)) {
      const [short, tail] = [arg[1], arg.slice(2)];
      const name = Object.keys(options).find((key) => options[key].short === short) ?? short;
      const takesTail = tail !== "" && options[name]?.type === "string";
      store(name, `-${short}`, takesTail ? tail : undefined);
      if (tail && !takesTail) rest.unshift(`-${tail}`);
    } else {
      positionals.push(arg);
    }
  }
  if (positionals.length > 0 && !allowPositionals) {
    const message = `Unexpected argument '${positionals[0]}'. This command does not take positional arguments`;
    throw refusal("UNEXPECTED_POSITIONAL", message);
  }
  for (const [name, option] of Object.entries(options)) {
    if (option.default !== undefined) values[name] ??= option.default;
  }
  return { values, positionals };
}
