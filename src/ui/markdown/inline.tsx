import type { MarkedToken, Token, Tokens } from 'marked';
import { Fragment, type ReactNode } from 'react';
import { linkedFile, mentionedFile, PATH_IN_TEXT } from './file-paths.ts';
import { FileLink, ProjectImage } from './project-files.tsx';

/** `inLink` keeps a path inside a link's text from becoming a second link. */
export function inline(tokens: Token[], inLink = false): ReactNode {
  return (tokens as MarkedToken[]).map((token, index) => (
    <Fragment key={index}>{draw(token, inLink)}</Fragment>
  ));
}

function draw(token: MarkedToken, inLink: boolean): ReactNode {
  switch (token.type) {
    case 'text':
      if (token.tokens) return inline(token.tokens, inLink);
      return inLink ? withEntities(token.text) : withPaths(withEntities(token.text));
    case 'escape':
      return token.text;
    case 'strong':
      return <strong>{inline(token.tokens, inLink)}</strong>;
    case 'em':
      return <em>{inline(token.tokens, inLink)}</em>;
    case 'del':
      return <del>{inline(token.tokens, inLink)}</del>;
    case 'br':
      return <br />;
    case 'checkbox':
      return null;
    case 'codespan': {
      const target = inLink ? undefined : mentionedFile(token.text);
      const code = <code>{token.text}</code>;
      return target ? <FileLink target={target}>{code}</FileLink> : code;
    }
    case 'link':
      return link(token);
    case 'image':
      return <ProjectImage token={token} />;
    // HTML stays as it was written.
    default:
      return token.raw;
  }
}

function link({ href, tokens, raw }: Tokens.Link): ReactNode {
  if (href.startsWith('#')) return inline(tokens, true);
  if (/^(https?:\/\/|mailto:)/i.test(href)) {
    return (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {inline(tokens, true)}
      </a>
    );
  }
  const target = linkedFile(href);
  return target ? (
    <FileLink isLink target={target}>
      {inline(tokens, true)}
    </FileLink>
  ) : (
    raw
  );
}

function withPaths(text: string): ReactNode {
  if (!text.includes('/')) return text;
  return text.split(PATH_IN_TEXT).map((piece, index) => {
    const target = index % 2 === 1 && mentionedFile(piece);
    return target ? (
      <FileLink key={index} target={target}>
        {piece}
      </FileLink>
    ) : (
      piece
    );
  });
}

/** marked leaves `&amp;` and its kin to the browser. The parser here sees nothing but the name. */
function withEntities(text: string): string {
  return text.replaceAll(
    /&[a-z]\w{1,31};/gi,
    (name) => new DOMParser().parseFromString(name, 'text/html').body.textContent,
  );
}
