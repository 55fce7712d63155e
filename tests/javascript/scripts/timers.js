const { setTimeout: sleep } = require("timers/promises");
const { promisify } = require("util");

async function main() {
  const order = [];
  await Promise.all([150, 1, 75, 75].map((delay, at) => sleep(delay).then(() => order.push(at))));
  console.log(order);
  await new Promise((resolve) => {
    let turns = 0;
    const interval = setInterval(
      (step) => {
        console.log("turn", (turns += step));
        if (turns < 6) return;
        clearInterval(interval);
        resolve();
      },
      1,
      2,
    );
  });
  clearTimeout(+setTimeout(() => console.log("never"), 1));
  clearImmediate(setImmediate(() => console.log("never")));
  console.log(
    setTimeout(() => console.log("never"), 60_000)
      .unref()
      .hasRef(),
  );
  console.log(await promisify(setTimeout)(1, "value"));
  await sleep(60_000, null, { signal: AbortSignal.timeout(1) }).catch((error) =>
    console.log(error.name, error.cause.name),
  );
  console.log(await Promise.race([sleep(100, "slow"), sleep(1, "fast")]));
}
main();
