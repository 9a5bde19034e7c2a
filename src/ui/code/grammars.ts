import type { LanguageInput } from 'shiki/core';

/** Each grammar loads on first use. Shiki's full list would add hundreds of files to the build. */
const grammars: Record<string, [load: LanguageInput, ...otherNames: string[]]> = {
  c: [() => import('shiki/langs/c.mjs'), 'h'],
  cpp: [() => import('shiki/langs/cpp.mjs'), 'cc', 'cxx', 'hpp', 'c++'],
  csharp: [() => import('shiki/langs/csharp.mjs'), 'cs'],
  css: [() => import('shiki/langs/css.mjs')],
  dart: [() => import('shiki/langs/dart.mjs')],
  diff: [() => import('shiki/langs/diff.mjs'), 'patch'],
  docker: [() => import('shiki/langs/docker.mjs'), 'dockerfile'],
  elixir: [() => import('shiki/langs/elixir.mjs'), 'ex', 'exs'],
  go: [() => import('shiki/langs/go.mjs')],
  html: [() => import('shiki/langs/html.mjs'), 'htm'],
  ini: [() => import('shiki/langs/ini.mjs')],
  java: [() => import('shiki/langs/java.mjs')],
  json: [() => import('shiki/langs/json.mjs'), 'jsonc', 'jsonl'],
  kotlin: [() => import('shiki/langs/kotlin.mjs'), 'kt', 'kts'],
  lua: [() => import('shiki/langs/lua.mjs')],
  make: [() => import('shiki/langs/make.mjs'), 'makefile'],
  markdown: [() => import('shiki/langs/markdown.mjs'), 'md'],
  php: [() => import('shiki/langs/php.mjs')],
  powershell: [() => import('shiki/langs/powershell.mjs'), 'ps1'],
  python: [() => import('shiki/langs/python.mjs'), 'py'],
  ruby: [() => import('shiki/langs/ruby.mjs'), 'rb'],
  rust: [() => import('shiki/langs/rust.mjs'), 'rs'],
  scss: [() => import('shiki/langs/scss.mjs')],
  shellscript: [() => import('shiki/langs/shellscript.mjs'), 'sh', 'bash', 'zsh', 'shell'],
  sql: [() => import('shiki/langs/sql.mjs')],
  swift: [() => import('shiki/langs/swift.mjs')],
  toml: [() => import('shiki/langs/toml.mjs')],
  tsx: [() => import('shiki/langs/tsx.mjs'), 'jsx', 'js', 'javascript', 'mjs', 'cjs'],
  typescript: [() => import('shiki/langs/typescript.mjs'), 'ts', 'mts', 'cts'],
  vue: [() => import('shiki/langs/vue.mjs')],
  xml: [() => import('shiki/langs/xml.mjs'), 'svg'],
  yaml: [() => import('shiki/langs/yaml.mjs'), 'yml'],
};

/** Finds a grammar by a fence's label or a file's ending. */
export function findGrammar(language: string): { lang: string; load: LanguageInput } | undefined {
  const wanted = language.toLowerCase();
  for (const [lang, [load, ...otherNames]] of Object.entries(grammars)) {
    if (lang === wanted || otherNames.includes(wanted)) return { lang, load };
  }
  return undefined;
}
