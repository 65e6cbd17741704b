// Lines to copy. A name that has a URL needs no quoting in them; a body is quoted for the shell.

import { fill, h } from "../ui/dom.js";
import { choice, codeBlock } from "../ui/parts.js";
import { firstValue } from "./controls.js";

const AUTH = '-H "Authorization: Bearer $QUERYLEARN_TOKEN"';

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function firstPoint(inputs, n) {
  return inputs ? Object.fromEntries(inputs.map((input) => [input.name, firstValue(input)])) : "0".repeat(n);
}

/** Without a `point`, there is no line for MQ. */
function curlQueries(curl, oracle, point, queries) {
  const nothing = { hypothesis: { type: "dnf", terms: [] } };
  const bodies = { mq: point && { points: [point] }, eq: nothing, sq: nothing, examples: { count: 1 } };
  const line = (kind) => `${curl} ${oracle}/${kind} -d ${quoted(JSON.stringify(bodies[kind]))}`;
  return queries.filter((kind) => bodies[kind]).map(line);
}

const python = (oracle) => [
  "import querylearn as ql",
  "",
  `oracle = ${oracle}`,
  "result = ql.learn(oracle)",
  "print(result.exact, result.usage)",
];

export function targetLines({ name, inputs, variables, queries }) {
  const url = `${location.origin}/v1/targets/${name}`;
  return {
    curl: [`curl ${url}`, ...curlQueries("curl", url, firstPoint(inputs, variables.length), queries)],
    Python: python(`ql.connect("${url}")`),
    Command: [`querylearn learn ${url}`],
  };
}

function curlAttempt(start, practice, { typed, variables, queries }) {
  const asking = curlQueries(`curl -sS ${AUTH}`, "$ORACLE", !typed && firstPoint(null, variables), queries);
  return [
    `ATTEMPT=$(curl -sS ${AUTH} -d '{"practice": ${practice}}' \\`,
    `  ${start})`,
    `printf '%s\\n' "$ATTEMPT"`,
    `ID=$(printf %s "$ATTEMPT" | sed -n 's/.*[^{]"id":"\\([^"]*\\)".*/\\1/p')`,
    'if [ -n "$ID" ]; then',
    ...[`ORACLE=${location.origin}/v1/attempts/$ID`, ...asking].map((line) => `  ${line}`),
    "fi",
  ];
}

/** Where there is no EQ to accept a hypothesis, the lines hand it in. */
export function problemLines(contest, problem, practice) {
  const [{ name }, handsIn] = [problem, !problem.queries.includes("eq")];
  const start = `${location.origin}/v1/contests/${contest}/problems/${name}/attempts`;
  const entered = `ql.Contest("${contest}", "${location.origin}")`;
  const learning = handsIn
    ? [
        'querylearn learn "$ATTEMPT" -o final.json',
        `querylearn contest submit ${contest} "$ATTEMPT" final.json`,
      ]
    : ['querylearn learn "$ATTEMPT"'];
  return {
    curl: curlAttempt(start, practice, problem),
    Python: [
      ...python(`${entered}.start("${name}"${practice ? ", practice=True" : ""})`),
      ...(handsIn ? [`${entered}.submit(oracle, result.hypothesis)`] : []),
    ],
    Command: [
      `export QUERYLEARN_URL=${location.origin}`,
      `ATTEMPT=$(querylearn contest start ${contest} ${name}${practice ? " --practice" : ""})`,
      ...learning,
    ],
  };
}

/** The lines in the language chosen. `lines()` is asked again on `refresh`. */
export function snippets(lines, ...controls) {
  const shown = h("div");
  const languages = Object.keys(lines());
  let [language] = languages;
  const refresh = () => fill(shown, codeBlock(lines()[language].join("\n")));
  const picker = choice("Language", Object.fromEntries(languages.map((name) => [name, name])), (name) => {
    language = name;
    refresh();
  });
  return { element: h("div.stack.snippets", h("div.row", picker, controls), refresh()), refresh };
}
