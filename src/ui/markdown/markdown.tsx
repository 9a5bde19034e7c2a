import type { MarkedToken, Token, Tokens } from 'marked';
import { memo, useState, type ReactNode } from 'react';
import { lexBlocks, noBlocks } from './blocks.ts';
import { CodeBlock } from './code-block.tsx';
import { inline } from './inline.tsx';

/** Tokens become React elements and never HTML, so nothing in a text can load or run. */
export function Markdown({
  text,
  streaming = false,
}: {
  text: string;
  streaming?: boolean;
}): ReactNode {
  const [blocks, setBlocks] = useState(() => lexBlocks(text, noBlocks));
  if (blocks.text !== text) setBlocks(lexBlocks(text, blocks));
  const tokens = blocks.tokens.filter(({ type }) => type !== 'space');
  return (
    <div className="markdown">
      {tokens.map((token, index) => (
        <Block key={index} token={token} growing={streaming && index === tokens.length - 1} />
      ))}
    </div>
  );
}

const Block = memo(
  function Block({ token, growing }: { token: MarkedToken; growing: boolean }): ReactNode {
    switch (token.type) {
      case 'paragraph':
        return <p>{inline(token.tokens)}</p>;
      case 'heading': {
        const Heading = `h${Math.min(token.depth + 1, 6)}` as 'h2';
        return <Heading>{inline(token.tokens)}</Heading>;
      }
      case 'code':
        return <CodeBlock code={token.text} language={token.lang} growing={growing} />;
      case 'blockquote':
        return <blockquote>{nested(token.tokens, growing)}</blockquote>;
      case 'list': {
        const items = token.items.map((item, index) => (
          <Block key={index} token={item} growing={growing && index === token.items.length - 1} />
        ));
        return token.ordered ? <ol start={token.start || 0}>{items}</ol> : <ul>{items}</ul>;
      }
      case 'list_item':
        return (
          <li className={token.task ? 'task' : undefined}>
            {token.task && (
              <input
                type="checkbox"
                aria-label={token.checked ? 'Done' : 'To do'}
                checked={token.checked}
                disabled
              />
            )}
            {nested(token.tokens, growing)}
          </li>
        );
      case 'table':
        return <Table token={token} />;
      case 'hr':
        return <hr />;
      case 'html':
        return <p className="whitespace-pre-wrap">{token.text.trimEnd()}</p>;
      case 'space':
      case 'def':
        return null;
      default:
        return inline([token]);
    }
  },
  (before, now) => before.growing === now.growing && isSameBlock(before.token, now.token),
);

/** The same source reads the same, unless it may refer to a link that is defined elsewhere. */
function isSameBlock(before: MarkedToken, now: MarkedToken): boolean {
  const loose = (token: MarkedToken): boolean => 'loose' in token && token.loose;
  if (before === now) return true;
  return before.raw === now.raw && loose(before) === loose(now) && !now.raw.includes('[');
}

function nested(tokens: Token[], growing: boolean): ReactNode {
  return (tokens as MarkedToken[]).map((token, index) => (
    <Block key={index} token={token} growing={growing && index === tokens.length - 1} />
  ));
}

function Table({ token: { header, rows } }: { token: Tokens.Table }): ReactNode {
  const cells = (Cell: 'th' | 'td', row: Tokens.TableCell[]): ReactNode =>
    row.map(({ tokens, align }, index) => (
      <Cell key={index} style={align ? { textAlign: align } : undefined}>
        {inline(tokens)}
      </Cell>
    ));
  return (
    <div tabIndex={0} className="overflow-x-auto">
      <table>
        <thead>
          <tr>{cells('th', header)}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>{cells('td', row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
