/** What the demo's model does with any prompt: it finds and fixes the sample project's bug. */
import { bug, restoreBug } from './sample-project.ts';
import { checklist, edit, meanwhile, read, run, say, think } from './steps.ts';
import type { Pace, Reply, Step } from './steps.ts';

const tasks = ['Reproduce the failure', 'Fix the discount', 'Run the tests and pack a build'];

const opening =
  'This model is scripted: whatever you ask, it fixes the same bug in the sample project. ' +
  'The engine, the commands and the edits are real.';

const answer = `## The discount is fixed

\`total\` took the discount off as **cents** instead of as a **percentage**. It now reads:

\`\`\`js
export function total(items, discountPercent = 0) {
${bug.right}
}
\`\`\`

| Cart | Discount | Before | After |
| --- | ---: | ---: | ---: |
| Two teas and a mug | none | $20.00 | $20.00 |
| Two teas and a mug | 10% | $19.90 | **$18.00** |
| Empty | 10% | −$0.10 | **$0.00** |

The total is rounded once, at the end, so it stays in whole cents.`;

function progress(done: number): Step {
  return checklist(
    tasks.map((text, index) => {
      if (index < done) return { text, status: 'completed' };
      return { text, status: index === done ? 'in_progress' : 'pending' };
    }),
  );
}

/** Pass `{}` as the pace to have it told without pauses. */
export function story(project: string, pace: Pace = { gapMs: 25, pieceLength: 8 }): Reply[] {
  return [
    [
      // Without this, a second telling would find nothing to fix.
      meanwhile(() => restoreBug(project)),
      say(opening, pace),
      think('I should read the cart and see the test fail before I change anything.', pace),
      progress(0),
    ],
    [read(bug.path)],
    [run('npm test')],
    [
      think('10% off 2000 gave 1990, so the percentage is being subtracted as cents.', pace),
      say('`total` subtracts the percentage as if it were an amount. I will fix that.', pace),
      progress(1),
    ],
    [edit(bug.path, bug.wrong, bug.right)],
    [progress(2)],
    [run('npm test')],
    [
      say('Now I will pack a build. It goes outside the project, so you may be asked first.', pace),
      run('npm pack --silent --pack-destination ..', { escalate: true }),
    ],
    [progress(3)],
    [say(answer, pace)],
  ];
}
