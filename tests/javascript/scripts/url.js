const { fileURLToPath, pathToFileURL } = require("url");
const querystring = require("querystring");
const url = new URL("../ü?q=1 2&q=%zz#top", "https://user:pw@BÜCHER.example:443/a/b/");
console.log(url);
url.searchParams.append("k", "a&b ~*");
url.port = 8080;
url.pathname = "/x y";
url.hash = "";
console.log(url.href, JSON.stringify({ url }));
url.search = "z=1&a=2&z=3";
url.searchParams.sort();
url.searchParams.set("z", 9);
console.log(url.search, [...url.searchParams], url.searchParams.size, url.searchParams.get("none"));
console.log(
  Object.fromEntries(new URLSearchParams("?a=%C3%A9+b&c")),
  `${new URLSearchParams([["a", 1]])}`,
  new URLSearchParams(),
);
console.log(
  URL.canParse("nope"),
  pathToFileURL("/a b#c").href,
  fileURLToPath("file:///a%20b"),
  new URL("blob:https://a.b/c").origin,
);
console.log(
  querystring.parse("a=1&a=2&b=x+y&c"),
  querystring.stringify({ a: [1, 2], b: "x y", c: null }),
);
try {
  console.log(new URL("/relative"));
} catch (error) {
  console.log(error.name, error.message, error.code, error.input);
}
const ranged = new URL("../b@^2%5E?^#^", "https://u^@host/^/a/");
console.log(ranged.href, Object.assign(ranged, { search: "q" }).pathname);
console.log(Object.assign(ranged, { pathname: "^!caret_" }).href);
