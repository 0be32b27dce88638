import * as z from 'zod';

/** Has the compiler insist on a schema for each key of the type, and for no other. */
export type Fields<Type> = { [Key in keyof Required<Type>]: z.ZodType<Type[Key]> };

export const text = z.string();
export const time = z.iso.datetime();
export const count = z.number();
export const cost = z.number().nullable().describe('In US dollars. Null if the engine reported none.');
export const anyObject = z.record(text, z.unknown());
