import { defineConfig, type OxlintOverride } from 'oxlint';

/** Each folder of src/, and the folders it may import. */
const layers: Record<string, string[]> = {
  cli: ['relay', 'daemon', 'client', 'engines', 'platform', 'channel', 'protocol'],
  ui: ['client', 'channel', 'protocol'],
  extension: ['client', 'protocol'],
  relay: ['platform', 'channel', 'protocol'],
  daemon: ['client', 'engines', 'platform', 'channel', 'protocol'],
  client: ['channel', 'protocol'],
  engines: ['platform', 'channel', 'protocol'],
  platform: ['channel', 'protocol'],
  channel: ['protocol'],
  protocol: [],
};
const runsInBrowsers = ['ui', 'extension', 'client', 'channel', 'protocol'];

/** The rule sees only an import's text, and the way up to src/ depends on the file's depth. */
function importDirection(layer: string, allowed: string[], depth: number): OxlintOverride {
  const src = '../'.repeat(depth);
  const forbidden = Object.keys(layers).filter((name) => ![layer, ...allowed].includes(name));
  const patterns = [
    {
      group: [...forbidden, '../scripted', '../test', '../bench'].map((to) => `${src}${to}/**`),
      message: `${layer}/ may import ${allowed.join(', ') || 'no other folder'}.`,
    },
  ];
  if (runsInBrowsers.includes(layer)) {
    patterns.push({ group: ['node:*', 'node:*/**'], message: `${layer}/ runs in browsers.` });
  }
  return {
    files: [`src/${layer}/${'*/'.repeat(depth - 1)}*.{ts,tsx}`],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
}

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'import', 'react'],
  options: { typeAware: true, denyWarnings: true, reportUnusedDisableDirectives: 'error' },
  categories: { correctness: 'error' },
  ignorePatterns: ['**/fixtures/**'],
  rules: {
    eqeqeq: ['error', 'always', { null: 'ignore' }],
    'no-empty': 'error',
    'no-unused-vars': [
      'error',
      { ignoreRestSiblings: true, ignoreUsingDeclarations: true, argsIgnorePattern: '^_' },
    ],
    'no-var': 'error',
    'prefer-const': 'error',
    'import/no-cycle': 'error',
    'import/no-duplicates': 'error',
    'typescript/ban-ts-comment': 'error',
    'typescript/no-explicit-any': 'error',
    'typescript/no-floating-promises': 'error',
    'typescript/no-misused-promises': 'error',
    'typescript/only-throw-error': 'error',
    'typescript/return-await': ['error', 'error-handling-correctness-only'],
    'typescript/switch-exhaustiveness-check': [
      'error',
      { considerDefaultExhaustiveForUnions: true },
    ],
    'unicorn/filename-case': ['error', { case: 'kebabCase' }],
    'unicorn/prefer-node-protocol': 'error',
  },
  overrides: [
    {
      files: ['src/**'],
      rules: {
        'typescript/explicit-module-boundary-types': 'error',
        // `any` also arrives unwritten, from JSON.parse for one.
        'typescript/no-unsafe-argument': 'error',
        'typescript/no-unsafe-assignment': 'error',
        'typescript/no-unsafe-call': 'error',
        'typescript/no-unsafe-member-access': 'error',
        'typescript/no-unsafe-return': 'error',
      },
    },
    {
      // Elsewhere, a function named `useSomething` is no hook.
      files: ['src/ui/**'],
      rules: { 'react/exhaustive-deps': 'error', 'react/rules-of-hooks': 'error' },
    },
    // Vitest reads a fixture's needs from its first parameter, which may be `{}`.
    { files: ['test/**'], rules: { 'no-empty-pattern': 'off' } },
    ...Object.entries(layers).flatMap(([layer, allowed]) =>
      [1, 2, 3, 4, 5].map((depth) => importDirection(layer, allowed, depth)),
    ),
  ],
});
