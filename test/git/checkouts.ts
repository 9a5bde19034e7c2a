/** Every kind of checkout and state in git's manual, as the shell commands that bring it about. */

export interface Checkout {
  name: string;
  /** It runs in a repository whose one commit holds a.txt, b.txt and lib/c.txt. */
  setUp: string;
  /** Where the project is, from that repository. */
  project?: string;
  /** The repository has programs of its own. */
  trusted?: true;
  /** The set-up makes all the changes, so the everyday ones are not added. */
  asItIs?: true;
}

export const FIRST_COMMIT = `
  mkdir lib
  seq 1 20 > a.txt; echo b > b.txt; echo c > lib/c.txt
  git add .; git commit -m First`;

/** A file that is partly staged, a deleted one, a new one, and one that is only touched. */
export const EVERYDAY_CHANGES = `
  echo staged >> a.txt; git add a.txt; echo unstaged >> a.txt
  rm b.txt
  mkdir -p new; echo new > new/d.txt
  if [ -f lib/c.txt ]; then touch -d 2020-01-01 lib/c.txt; fi`;

const commit = (what: string) => `${what}; git add -A; git commit -m Next`;
const SECOND_COMMIT = commit('echo more >> lib/c.txt');
const SUBMODULE = `
  git clone . ../library
  git -c protocol.file.allow=always submodule add ../library sub; git commit -m Submodule`;
const TWO_BRANCHES = `
  git switch -c other; ${commit('echo theirs > lib/c.txt')}
  git switch main; ${commit('echo ours > lib/c.txt')}`;
const SPARSE = commit('mkdir far; echo far > far/e.txt; echo far > far/f.txt');
const LFS = `
  git lfs track '*.bin'; ${commit('for n in 1 2 3; do seq $n 99 > $n.bin; done')}
  touch -d 2020-01-01 1.bin; echo more >> 2.bin; rm 3.bin; echo new > 4.bin`;
const LATIN_1 = String.raw`$(printf 'caf\351')`;

export const CHECKOUTS: Checkout[] = [
  { name: 'an ordinary repository', setUp: '' },
  { name: 'nothing staged', setUp: 'echo more >> a.txt; rm b.txt; echo d > d.txt', asItIs: true },
  { name: 'an unborn branch', setUp: 'rm -rf .git; git init' },
  { name: 'an orphan branch', setUp: 'git checkout --orphan fresh' },
  { name: 'a detached HEAD', setUp: 'git switch --detach' },
  { name: 'a linked worktree', setUp: 'git worktree add ../linked', project: '../linked' },
  {
    name: 'a worktree of a bare repository',
    setUp: 'git clone --bare . ../bare.git; git -C ../bare.git worktree add ../linked main',
    project: '../linked',
  },
  { name: 'a separate git folder', setUp: 'git init --separate-git-dir ../elsewhere' },
  {
    name: 'SHA-256',
    setUp: `rm -rf .git; git init --object-format=sha256; ${commit(':')}`,
  },
  {
    name: 'a project in a subfolder',
    setUp: `${commit('mkdir "my app"; cp -r a.txt b.txt lib "my app"')}; echo outside >> a.txt`,
    project: 'my app',
  },
  {
    name: 'a shallow clone',
    setUp: `${SECOND_COMMIT}; git clone --depth 1 "file://$PWD" ../clone`,
    project: '../clone',
  },
  {
    name: 'a partial clone',
    setUp: `${SECOND_COMMIT}; git config uploadpack.allowFilter true
      git clone --filter=blob:none "file://$PWD" ../clone`,
    project: '../clone',
  },
  {
    name: 'a partial clone that lacks an old version',
    setUp: `${SECOND_COMMIT}; git config uploadpack.allowFilter true
      git clone --filter=blob:none "file://$PWD" ../clone; git -C ../clone reset --soft HEAD~`,
    project: '../clone',
    trusted: true,
  },
  {
    name: 'a clone that borrows its objects',
    setUp: 'git clone --shared . ../clone',
    project: '../clone',
  },
  { name: 'a sparse checkout', setUp: `${SPARSE}; git sparse-checkout set lib` },
  { name: 'a sparse index', setUp: `${SPARSE}; git sparse-checkout set --sparse-index lib` },
  {
    name: 'files outside a sparse checkout’s folders',
    setUp: `${SPARSE}; git sparse-checkout set --sparse-index lib
      mkdir far; echo changed > far/e.txt`,
  },
  {
    name: 'a staged change outside a sparse checkout’s folders',
    setUp: `${SPARSE}; ${commit('echo more >> far/e.txt')}
      git sparse-checkout set lib; git reset --soft HEAD~`,
  },
  {
    name: 'a split index',
    setUp: 'git config core.splitIndex true; git update-index --split-index',
  },
  {
    name: 'index version 4 with an untracked cache',
    setUp: 'git config feature.manyFiles true; git update-index --index-version 4; git status',
  },
  { name: 'a clean submodule', setUp: SUBMODULE },
  { name: 'a submodule that is not checked out', setUp: `${SUBMODULE}; git submodule deinit sub` },
  { name: 'a submodule that is dirty inside', setUp: `${SUBMODULE}; echo x >> sub/a.txt` },
  { name: 'a submodule with a new file inside', setUp: `${SUBMODULE}; echo x > sub/new.txt` },
  {
    name: 'a submodule at another commit',
    setUp: `${SUBMODULE}; git -C sub commit --allow-empty -m Inside`,
  },
  {
    name: 'a submodule whose changes are ignored',
    setUp: `${SUBMODULE}; git config submodule.sub.ignore dirty; echo x >> sub/a.txt`,
  },
  { name: 'a deleted submodule', setUp: `${SUBMODULE}; rm -rf sub` },
  { name: 'a project that is a submodule', setUp: SUBMODULE, project: 'sub' },
  { name: 'a nested repository', setUp: 'git clone . nested' },
  { name: 'LFS, installed for the person', setUp: `git lfs install; ${LFS}` },
  { name: 'LFS, installed in the repository', setUp: `git lfs install --local; ${LFS}` },
  {
    name: 'a filter of the repository’s own',
    setUp: `git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
      echo '*.txt filter=rot' > .gitattributes; git add --renormalize .; ${commit(':')}`,
    trusted: true,
  },
  {
    name: 'autocrlf',
    setUp: 'git config core.autocrlf true; rm a.txt b.txt lib/c.txt; git checkout .',
  },
  {
    name: 'a change of line endings only',
    setUp: String.raw`git config core.autocrlf input; printf 'b\r\n' > b.txt; echo more >> a.txt`,
    asItIs: true,
  },
  {
    name: 'the eol attribute',
    setUp: `${commit(`echo '*.txt eol=crlf' > .gitattributes`)}; rm *.txt lib/*; git checkout .`,
  },
  {
    name: 'the ident attribute',
    setUp: `${commit(`echo '*.txt ident' > .gitattributes; echo '$Id$' | tee -a a.txt lib/c.txt`)}
      rm *.txt lib/*; git checkout .`,
  },
  {
    name: 'working-tree-encoding',
    setUp: String.raw`echo '*.ini working-tree-encoding=UTF-16LE' > .gitattributes
      ${commit(String.raw`printf 'a\0\n\0' | tee 1.ini 2.ini`)}
      touch -d 2020-01-01 1.ini; printf 'b\0\n\0' >> 2.ini`,
  },
  { name: 'a file made executable', setUp: 'chmod +x lib/c.txt' },
  { name: 'fileMode off', setUp: 'git config core.fileMode false; chmod +x a.txt lib/c.txt' },
  {
    name: 'symlinks off',
    setUp: `${commit('ln -s a.txt one; ln -s a.txt two')}; git config core.symlinks false
      rm one two; git checkout .; printf b.txt > two`,
  },
  {
    name: 'links that are new, changed and broken',
    setUp: `${commit('ln -s a.txt link')}; ln -sf missing link; ln -s lib folder`,
  },
  { name: 'a file that became a link', setUp: 'ln -sf ../a.txt lib/c.txt' },
  {
    name: 'a file that became a folder',
    setUp: 'rm lib/c.txt; mkdir lib/c.txt; echo e > lib/c.txt/e',
  },
  { name: 'a folder that became a file', setUp: 'rm -r lib; echo file > lib' },
  { name: 'a folder that became a link', setUp: 'mv lib ../outside; ln -s ../outside lib' },
  {
    name: 'assume-unchanged',
    setUp: 'git update-index --assume-unchanged lib/c.txt; echo private >> lib/c.txt',
  },
  {
    name: 'skip-worktree',
    setUp: 'git update-index --skip-worktree lib/c.txt; echo private >> lib/c.txt',
  },
  { name: 'intent-to-add', setUp: 'echo soon > soon.txt; git add -N soon.txt' },
  {
    name: 'a file that was staged, then deleted',
    setUp: 'echo x > x.txt; git add x.txt; rm x.txt',
  },
  {
    name: 'a change that was staged, then undone',
    setUp: 'echo x >> lib/c.txt; git add lib; echo c > lib/c.txt',
  },
  { name: 'git rm --cached', setUp: 'git rm --cached lib/c.txt; echo mine >> lib/c.txt' },
  {
    name: 'git rm --cached of an ignored file',
    setUp: 'git rm --cached lib/c.txt; echo mine >> lib/c.txt; echo c.txt > .git/info/exclude',
  },
  { name: 'a rename', setUp: 'mv a.txt moved.txt; echo more >> moved.txt', asItIs: true },
  {
    name: 'a staged rename, then an edit',
    setUp: 'git mv a.txt moved.txt; echo more >> moved.txt',
    asItIs: true,
  },
  {
    name: 'a staged rename, then another',
    setUp: 'git mv a.txt moved.txt; mv moved.txt again.txt',
    asItIs: true,
  },
  {
    name: 'ignored files, and one that is tracked anyway',
    setUp: `echo '*.log' > .gitignore; echo x | tee 1.log 2.log; git add -f 1.log; echo y >> 1.log`,
  },
  { name: 'untracked files that are hidden', setUp: 'git config status.showUntrackedFiles no' },
  {
    name: 'settings that change how diffs look',
    setUp: `for pair in diff.noprefix=true diff.renames=copies diff.autoRefreshIndex=false \\
        diff.context=0 diff.relative=true color.ui=always status.short=true status.showStash=true
      do git config --global "\${pair%=*}" "\${pair#*=}"; done`,
  },
  {
    name: 'odd names',
    setUp: String.raw`for name in '*' '-x' ':(top)y' 'a "b"' ' space ' 'ü' "$(printf 'new\nline')"
      do echo "$name" > "./$name"; done`,
  },
  {
    name: 'names and text that are not UTF-8',
    setUp: `${commit(`echo one > ${LATIN_1}1; echo two > ${LATIN_1}2`)}; rm ${LATIN_1}1
      echo ${LATIN_1} >> ${LATIN_1}2; mkdir ${LATIN_1}3; echo three > ${LATIN_1}3/x`,
  },
  { name: 'a stash', setUp: 'echo x >> a.txt; git stash' },
  {
    name: 'a merge without conflicts',
    setUp: `${TWO_BRANCHES}; git merge -X theirs --no-commit other`,
  },
  { name: 'a merge conflict', setUp: `${TWO_BRANCHES}; ! git merge other` },
  {
    name: 'conflicts of added and deleted files',
    setUp: `git switch -c other; ${commit('echo theirs | tee both.txt b.txt; rm lib/c.txt')}
      git switch main; ${commit('echo ours | tee both.txt lib/c.txt; rm b.txt')}; ! git merge other`,
    asItIs: true,
  },
  {
    name: 'a conflict of two renames',
    setUp: `git switch -c other; ${commit('mv a.txt theirs.txt')}
      git switch main; ${commit('mv a.txt ours.txt')}; ! git merge other`,
    asItIs: true,
  },
  { name: 'a rebase', setUp: `${TWO_BRANCHES}; ! git rebase other` },
  { name: 'a rebase by patches', setUp: `${TWO_BRANCHES}; ! git rebase --apply other` },
  {
    name: 'a rebase that stopped for an edit',
    setUp: `${SECOND_COMMIT}; GIT_SEQUENCE_EDITOR='sed -i.old s/pick/edit/' git rebase -i HEAD~`,
  },
  { name: 'a cherry-pick', setUp: `${TWO_BRANCHES}; ! git cherry-pick other` },
  { name: 'a revert', setUp: `${SECOND_COMMIT}; ${SECOND_COMMIT}; ! git revert HEAD~` },
  { name: 'git am', setUp: `${TWO_BRANCHES}; ! git format-patch -1 --stdout other | git am` },
  {
    name: 'a bisection',
    setUp: `${SECOND_COMMIT}; ${SECOND_COMMIT}; git bisect start HEAD HEAD~2`,
  },
  {
    name: 'a conflict from a stash',
    setUp: `echo x > lib/c.txt; git stash; ${SECOND_COMMIT}; ! git stash pop`,
  },
];
