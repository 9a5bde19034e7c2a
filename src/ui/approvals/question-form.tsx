import { useId, useState, type ReactNode } from 'react';
import type { Answers, Question } from '../../protocol/rows.ts';

interface Reply {
  chosen: string[];
  typed: string;
}

const noReply: Reply = { chosen: [], typed: '' };

interface Props {
  questions: Question[];
  onAnswer: (answers: Answers) => void;
  onSkip?: () => void;
}

export function QuestionForm({ questions, onAnswer, onSkip }: Props): ReactNode {
  const [replies, setReplies] = useState(() => questions.map(() => noReply));
  const answers = replies.map(({ chosen, typed }) =>
    typed.trim() ? [...chosen, typed.trim()] : chosen,
  );
  return (
    <form
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        onAnswer(answers);
      }}
    >
      {questions.map((question, index) => (
        <QuestionFields
          key={index}
          question={question}
          reply={replies[index] ?? noReply}
          onChange={(reply) => setReplies(replies.with(index, reply))}
        />
      ))}
      <div className="sticky bottom-0 -mt-1 flex gap-2 bg-raised pt-1 pb-3">
        <button className="button accent" disabled={answers.some((answer) => answer.length === 0)}>
          Answer
        </button>
        {onSkip && (
          <button type="button" className="button quiet" onClick={onSkip}>
            Skip
          </button>
        )}
      </div>
    </form>
  );
}

function QuestionFields({
  question,
  reply,
  onChange,
}: {
  question: Question;
  reply: Reply;
  onChange: (reply: Reply) => void;
}): ReactNode {
  const name = useId();
  const { text, header, options, multiple, secret } = question;

  function toggle(label: string, on: boolean): void {
    if (!multiple) return onChange({ chosen: [label], typed: '' });
    const others = reply.chosen.filter((one) => one !== label);
    onChange({ ...reply, chosen: on ? [...others, label] : others });
  }

  return (
    <fieldset data-question className="min-w-0">
      <legend className="mb-1 wrap-anywhere">
        {header && (
          <span className="mr-2 rounded bg-soft px-1.5 py-0.5 text-xs text-muted">{header}</span>
        )}
        {text}
      </legend>
      {options.map(({ label, description }, index) => (
        <label key={index} className="line cursor-pointer py-1 has-checked:bg-hover">
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={name}
            data-key={index + 1}
            checked={reply.chosen.includes(label)}
            onChange={({ target }) => {
              // Also after a number key, so that Enter then answers.
              target.focus();
              toggle(label, target.checked);
            }}
            className="outline-offset-2"
          />
          <span className="flex-1 wrap-anywhere">
            <span className="mr-1 font-medium">{label}</span>{' '}
            <span className="text-muted">{description}</span>
          </span>
          <kbd aria-hidden className="text-muted max-md:hidden">
            {index + 1}
          </kbd>
        </label>
      ))}
      <input
        type={secret ? 'password' : 'text'}
        autoComplete="off"
        aria-label={`Your own answer to: ${text}`}
        placeholder={options.length > 0 ? 'Something else…' : 'Your answer'}
        value={reply.typed}
        onChange={({ target }) =>
          onChange({ chosen: multiple ? reply.chosen : [], typed: target.value })
        }
        className="field mt-1 md:text-sm"
      />
    </fieldset>
  );
}
