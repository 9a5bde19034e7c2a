import { createContext } from 'react';

/** The position of the row that a search has led to. */
export const Sought = createContext<number | undefined>(undefined);
