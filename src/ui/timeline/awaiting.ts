import { createContext } from 'react';

/** The ids of the rows that wait for an approval, whose card already shows them whole. */
export const Awaiting = createContext<readonly (string | undefined)[]>([]);
