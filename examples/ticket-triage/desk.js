// A ticket desk in one JSON file. To work on a real desk, make these functions call its API.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

/**
 * @typedef {object} Ticket
 * @property {number} number
 * @property {string} from
 * @property {string} subject
 * @property {string} body
 * @property {string} [label]
 * @property {string} [team]
 * @property {string} [draft]
 * @property {string[]} [replies] What has been sent to the customer.
 *
 * @typedef {{ title: string, text: string }} Article
 * @typedef {{ tickets: Ticket[], articles: Article[] }} Desk
 */

// A tool server starts in the agent's workdir. Delete this file there to start over from the sample.
const FILE = 'desk.json';
const SAMPLE = new URL('sample-desk.json', import.meta.url);

/** @returns {Partial<Ticket>[]} */
export function listTickets() {
  return load().tickets.map(({ number, subject, label, team }) => ({ number, subject, label, team }));
}

/**
 * @param {number} number
 * @returns {Ticket}
 */
export function readTicket(number) {
  return ticketIn(load(), number);
}

/**
 * @param {number} number
 * @param {Partial<Ticket>} changes
 */
export function updateTicket(number, changes) {
  const desk = load();
  Object.assign(ticketIn(desk, number), changes);
  // Renamed into place, so that a crash cannot leave half a file.
  writeFileSync(`${FILE}.new`, `${JSON.stringify(desk, null, 2)}\n`);
  renameSync(`${FILE}.new`, FILE);
}

/**
 * @param {string} query
 * @returns {Article[]} The articles that contain any of the query's words, best first.
 */
export function searchHelp(query) {
  const words = query.toLowerCase().match(/[\p{L}\d]{3,}/gu) ?? [];
  /** @param {Article} article */
  const score = ({ title, text }) => words.filter((word) => `${title} ${text}`.toLowerCase().includes(word)).length;
  return load()
    .articles.filter(score)
    .sort((a, b) => score(b) - score(a));
}

/** @returns {Desk} */
function load() {
  return JSON.parse(readFileSync(existsSync(FILE) ? FILE : SAMPLE, 'utf8'));
}

/**
 * @param {Desk} desk
 * @param {number} number
 * @returns {Ticket}
 */
function ticketIn(desk, number) {
  const ticket = desk.tickets.find((candidate) => candidate.number === number);
  if (!ticket) throw new Error(`There is no ticket ${number}. list_tickets gives the numbers.`);
  return ticket;
}
