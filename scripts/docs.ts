/** `npm run docs`: rewrites the pages that are made from the code. */
import { readFileSync, writeFileSync } from 'node:fs';
import * as commands from './cli-reference.ts';
import * as protocol from './protocol-reference.ts';

writeFileSync(commands.PAGE, commands.reference());
writeFileSync(protocol.PAGE, protocol.withReference(readFileSync(protocol.PAGE, 'utf8')));
