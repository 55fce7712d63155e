// `util.parseArgs`.

import {
  codedError,
  expectObject,
  expectType,
  invalidType,
  invalidValue,
} from "../errors/codes.js";
import { process } from "./process.js";

/** @typedef {{ type: "string" | "boolean", short?: string, multiple?: boolean, default?: unknown }} Option */
/** @typedef {Record<string, Option>} Options */
/** @typedef {{ kind: string, index: number, name?: any, rawName?: string, value?: any, inlineValue?: boolean }} Token */

const hasScript = () =>
  !process.execArgv.some((/** @type {string} */ word) =>
    /^(-e|-p|-pe|--print|--eval(=.*)?)$/s.test(word),
  );

/** @param {string} code @param {string} message */
const refusal = (code, message) => codedError(TypeError, `ERR_PARSE_ARGS_${code}`, message);

/** @param {string} name Its place in the configuration. @param {Option} option */
function checkDeclaration(name, option) {
  expectObject(option, name);
  const { type, short, multiple, default: usual } = option;
  if (type !== "string" && type !== "boolean")
    throw invalidType(`${name}.type`, "('string|boolean')", type);
  if (Object.hasOwn(option, "short")) expectType(short, `${name}.short`, "string");
  if (short !== undefined && short.length !== 1)
    throw invalidValue(`${name}.short`, short, "must be a single character");
  if (Object.hasOwn(option, "multiple")) expectType(multiple, `${name}.multiple`, "boolean");
  if (usual === undefined) return;
  if (!multiple) return expectType(usual, `${name}.default`, type);
  if (!Array.isArray(usual)) throw invalidType(`${name}.default`, "an instance of Array", usual);
  for (const [at, each] of usual.entries()) expectType(each, `${name}.default[${at}]`, type);
}

/** @param {string[]} args @param {Options} options */
function tokenize(args, options) {
  /** @type {Token[]} */
  const tokens = [];
  let index = 0;
  /** @param {string} name @param {string} rawName @param {string} [inline] */
  function addOption(name, rawName, inline) {
    const takesNext =
      inline === undefined && options[name]?.type === "string" && index + 1 < args.length;
    const value = takesNext ? args[index + 1] : inline;
    const inlineValue = value === undefined ? undefined : !takesNext;
    tokens.push({ kind: "option", name, rawName, index, value, inlineValue });
    if (takesNext) index++;
  }
  /** @param {string} letters */
  function addShortOptions(letters) {
    const [short, tail] = [letters[0], letters.slice(1)];
    const name = Object.keys(options).find((key) => options[key].short === short) ?? short;
    const takesTail = tail !== "" && options[name]?.type === "string";
    addOption(name, `-${short}`, takesTail ? tail : undefined);
    if (tail && !takesTail) addShortOptions(tail);
  }
  for (let ended = false; index < args.length; index++) {
    const arg = args[index];
    if (ended || !/^-./s.test(arg)) {
      tokens.push({ kind: "positional", index, value: arg });
    } else if (arg === "--") {
      tokens.push({ kind: "option-terminator", index });
      ended = true;
    } else if (arg.startsWith("--")) {
      const [, name = arg.slice(2), inline] = /^--(.[^=]*)=(.*)$/s.exec(arg) ?? [];
      addOption(name, `--${name}`, inline);
    } else {
      addShortOptions(arg.slice(1));
    }
  }
  return tokens;
}

/** @param {Token} token @param {Option | undefined} option @param {boolean} allowPositionals */
function checkUse({ name, rawName, value, inlineValue }, option, allowPositionals) {
  if (!option) {
    const advice = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- "${rawName}"`;
    throw refusal("UNKNOWN_OPTION", `Unknown option '${rawName}'${allowPositionals ? advice : ""}`);
  }
  const spelling = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  if (option.type === "boolean") {
    if (value !== undefined)
      throw refusal("INVALID_OPTION_VALUE", `Option '${spelling}' does not take an argument`);
  } else if (value === undefined) {
    throw refusal("INVALID_OPTION_VALUE", `Option '${spelling} <value>' argument missing`);
  } else if (!inlineValue && /^-./s.test(value)) {
    const example = `'--${name}=-XYZ'${rawName?.startsWith("--") ? "" : ` or '${rawName}-XYZ'`}`;
    const lines = [
      `Option '${rawName}' argument is ambiguous.`,
      `Did you forget to specify the option argument for '${rawName}'?`,
      `To specify an option argument starting with a dash use ${example}.`,
    ];
    throw refusal("INVALID_OPTION_VALUE", lines.join("\n"));
  }
}

/** @param {Record<string, any>} [config] */
export function parseArgs(config = {}) {
  const args = config.args ?? process.argv.slice(hasScript() ? 2 : 1);
  const strict = config.strict ?? true;
  const allowPositionals = config.allowPositionals ?? !strict;
  const [allowNegative, wantsTokens] = [config.allowNegative ?? false, config.tokens ?? false];
  if (!Array.isArray(args)) throw invalidType("args", "an instance of Array", args);
  for (const [name, value] of Object.entries({
    strict,
    allowPositionals,
    allowNegative,
    tokens: wantsTokens,
  }))
    expectType(value, name, "boolean");
  expectObject(config.options ?? {}, "options");
  /** @type {Options} */
  const options = Object.assign(Object.create(null), config.options);
  for (const [name, option] of Object.entries(options)) checkDeclaration(`options.${name}`, option);

  const tokens = tokenize(args, options);
  const values = Object.create(null);
  const positionals = [];
  for (const token of tokens) {
    if (token.kind === "positional") {
      const message = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
      if (!allowPositionals) throw refusal("UNEXPECTED_POSITIONAL", message);
      positionals.push(token.value);
    } else if (token.kind === "option") {
      const negated = allowNegative && token.name.startsWith("no-") && token.value === undefined;
      const name = negated ? token.name.slice(3) : token.name;
      const option = options[name];
      if (strict)
        checkUse(
          token,
          negated && option?.type !== "boolean" ? options[token.name] : option,
          allowPositionals,
        );
      token.name = name;
      const value = token.value ?? !negated;
      if (name !== "__proto__")
        values[name] = option?.multiple ? [...(values[name] ?? []), value] : value;
    }
  }
  for (const [name, option] of Object.entries(options)) {
    if (option.default !== undefined && name !== "__proto__") values[name] ??= option.default;
  }
  return { values, positionals, ...(wantsTokens && { tokens }) };
}
