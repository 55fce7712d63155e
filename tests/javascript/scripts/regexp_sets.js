const cases = [
  ["^-?\\d+;;é😀$", "-12;;é😀"],
  ["a&&b|c--d", "c--d"],
  ["-[\\p{L}--[a-z]]+", "a-ÉZb"],
  ["-\\p{RGI_Emoji}", "-👍🏽"],
  ["[a-]", "a"],
  ["-[;;]", "-;"],
  ["a]", "a]"],
  ["a}", "a}"],
];
for (const [source, text] of cases) {
  try {
    console.log(source, new RegExp(source, "v").exec(text)?.[0]);
  } catch (error) {
    console.log(source, error.name);
  }
}
