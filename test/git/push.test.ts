import { expect } from 'vitest';
import { test, type Project } from './project.ts';

const REMOTE = `git clone --bare . ../remote.git; git remote add origin ../remote.git
  git fetch; git branch -u origin/main`;
const COMMIT = 'git commit --allow-empty -m "Work on $(git branch --show-current)"';
const branchOf = async (project: Project) => (await project.changes()).branch;

test.for([
  {
    name: 'main, fast-forwarded to a pushed branch',
    to: 'origin/main',
    setUp: `git switch -c x; ${COMMIT}; git push -u origin x; git switch main; git merge x`,
  },
  {
    name: 'a branch made from origin/main',
    to: 'origin/x',
    setUp: `git checkout -b x origin/main; ${COMMIT}`,
  },
  { name: 'a branch with no upstream', to: 'origin/x', setUp: `git switch -c x; ${COMMIT}` },
  {
    name: 'a branch that follows a local one',
    to: 'origin/x',
    setUp: `git switch -c x --track main; ${COMMIT}`,
  },
  {
    name: 'a branch that shares its name with a tag',
    to: 'origin/x',
    setUp: `git tag x; git switch -c x; ${COMMIT}`,
  },
  {
    name: 'a branch whose upstream was deleted',
    to: 'origin/x',
    setUp: `git switch -c x; ${COMMIT}; git push -u origin x; git push origin :x`,
  },
  {
    name: 'a branch that is set to push to its upstream',
    to: 'origin/main',
    setUp: `git config push.default upstream; git checkout -b x origin/main; ${COMMIT}`,
  },
  {
    name: 'a branch that pushes to a fork',
    to: 'fork/main',
    setUp: `git clone --bare . ../fork.git; git remote add fork ../fork.git
      git config remote.pushDefault fork; ${COMMIT}`,
  },
  {
    name: 'a new branch in a clone of a single branch',
    to: 'origin/x',
    setUp: `git remote set-branches origin main; git switch -c x; ${COMMIT}`,
  },
])('$name is counted and pushed', async ({ setUp, to }, { project }) => {
  project.sh(`${REMOTE}; ${setUp}`);
  await project.open();
  expect(await branchOf(project)).toMatchObject({ pushesTo: to, unpushed: 1 });

  await project.call('git.push');
  const [remote, branch] = to.split('/');
  expect(project.sh(`git ls-remote ${remote} refs/heads/${branch}`)).toContain(
    project.sh('git rev-parse HEAD'),
  );
  expect(await branchOf(project)).toMatchObject({ pushesTo: to, unpushed: 0 });
});

test('a rejected push finds out how far behind it is, and works after a pull', async ({
  project,
}) => {
  project.sh(`${REMOTE}; git clone ../remote.git ../other
    git -C ../other commit --allow-empty -m Theirs; git -C ../other push; ${COMMIT}`);
  await project.open();
  await expect(project.call('git.push')).rejects.toThrow('Pull them');
  expect(await branchOf(project)).toMatchObject({ unpushed: 1, behind: 1 });

  await project.call('git.pull');
  await project.call('git.push');
  expect(await branchOf(project)).toMatchObject({ unpushed: 0, behind: 0 });
});
