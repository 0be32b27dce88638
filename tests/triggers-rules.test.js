import { cronSlots } from '../domain/triggers/cron.ts';
import { failedCondition, valuesAt } from '../domain/triggers/filter.ts';
import { withIdentities } from '../domain/triggers/firing.ts';
import { ignoredFiles } from '../domain/triggers/ignored-files.ts';
import { dueSlot, lateNote, slotsOf } from '../domain/triggers/slots.ts';
import { load, refusal } from './support/agent-file-folder.js';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const at = (time) => Date.parse(`2027-${time}Z`);
const shown = (slot) => new Date(slot).toISOString().slice(5, 16);

function slotsBetween(next, from, to) {
  const slots = [];
  for (let slot = next(from); slot <= to; slot = next(slot)) slots.push(slot);
  return slots;
}

describe('cron', () => {
  // Berlin skips 02:00 to 03:00 at 01:00 UTC on 28 March, and has it twice from 00:00 UTC on 31 October.
  test.each([
    ['09:00 stays 09:00 in spring', '0 9 * * *', '03-27T00:00', '03-29T00:00', ['03-27T08:00', '03-28T07:00']],
    ['09:00 stays 09:00 in autumn', '0 9 * * *', '10-30T00:00', '11-01T00:00', ['10-30T07:00', '10-31T08:00']],
    ['a job in the missing hour runs once', '30 2 * * *', '03-27T12:00', '03-29T12:00', ['03-28T01:00', '03-29T00:30']],
    ['a job in the doubled hour runs once', '30 2 * * *', '10-30T12:00', '11-01T12:00', ['10-31T00:30', '11-01T01:30']],
    ['two missing times make one run', '0,30 2 * * *', '03-27T12:00', '03-28T12:00', ['03-28T01:00']],
    [
      'a missing time and the next both run',
      '30 2,3 * * *',
      '03-27T12:00',
      '03-28T12:00',
      ['03-28T01:00', '03-28T01:30'],
    ],
    ['each doubled time runs once', '30 2,3 * * *', '10-30T12:00', '10-31T12:00', ['10-31T00:30', '10-31T02:30']],
    ['a start in the second 02:10 does not repeat 02:30', '30 2 * * *', '10-31T01:10', '10-31T12:00', []],
  ])('in Berlin, %s', (_, pattern, from, to, expected) => {
    expect(slotsBetween(cronSlots(pattern, 'Europe/Berlin'), at(from), at(to)).map(shown)).toEqual(expected);
  });

  test.each([
    ['*/10 * * * *', 10],
    ['0 * * * *', 60],
  ])('%s keeps its pace through both changes', (pattern, minutes) => {
    for (const from of [at('03-27T22:00'), at('10-30T22:00')]) {
      const expected = Array.from({ length: 360 / minutes }, (_, index) => from + (index + 1) * minutes * MINUTE);
      expect(slotsBetween(cronSlots(pattern, 'Europe/Berlin'), from, from + 360 * MINUTE)).toEqual(expected);
    }
  });

  test.each([
    ['America/Santiago', '0 0 * * *'],
    ['America/Santiago', '30 23 * * *'],
    ['Australia/Lord_Howe', '15 2 * * *'],
    ['Australia/Lord_Howe', '45 1 * * *'],
    ['America/New_York', '30 1 * * *'],
    ['Asia/Kathmandu', '0 9 * * *'],
  ])('in %s, "%s" runs once on each day of a year', (timeZone, pattern) => {
    const slots = slotsBetween(cronSlots(pattern, timeZone), at('01-01T12:00'), at('01-01T12:00') + 365 * DAY);
    const day = new Intl.DateTimeFormat('en', { timeZone });
    expect([slots.length, new Set(slots.map((slot) => day.format(slot))).size]).toEqual([365, 365]);
  });

  test.each([
    ['0 0 * feb SUN', ['02-07', '02-14']],
    ['0 0 * * 7', ['02-07', '02-14']],
    ['0 0 13 * fri', ['02-05', '02-12', '02-13']],
    ['@weekly', ['02-07', '02-14']],
  ])('%s is standard cron', (pattern, days) => {
    const [trigger] = load(`triggers: [{cron: "${pattern}", timezone: UTC}]`).spec.triggers;
    const slots = slotsBetween(slotsOf(trigger, 0), at('02-01T00:00'), at('02-15T00:00'));
    expect(slots).toEqual(days.map((day) => at(`${day}T00:00`)));
  });
});

describe('what is due', () => {
  const since = at('01-01T00:00');
  const every = (ms) => slotsOf({ kind: 'every', ms }, since);

  test('every: 30d is not due early, even if the clock is set back', () => {
    expect(dueSlot(every(30 * DAY), { last: since, now: since + 30 * DAY - 1 })).toBeUndefined();
    expect(dueSlot(every(30 * DAY), { last: since - MINUTE, now: since + MINUTE })).toBeUndefined();
    expect(dueSlot(every(30 * DAY), { last: since, now: since + 30 * DAY })).toEqual({
      slot: since + 30 * DAY,
      runs: true,
    });
  });

  test('after three days only the latest slot runs, and is told so', () => {
    const now = at('01-04T00:05');
    const due = dueSlot(every(10 * MINUTE), { last: since, now });
    expect(lateNote(due, now, 'UTC')).toBe(
      'This run is late: it was due at 2027-01-04 00:00 UTC, 5 minutes ago. Skipped before it: 431 slots from 2027-01-01 00:10 UTC to 2027-01-03 23:50 UTC.',
    );
  });

  test('the latest slot is found after years, however unevenly they lie', () => {
    const due = dueSlot(cronSlots('* * * 1 *', 'Europe/Berlin'), { last: since - 3650 * DAY, now: at('06-01T00:00') });
    expect(due).toMatchObject({ slot: at('01-31T22:59'), skipped: { to: at('01-31T22:58'), count: 1000 } });
  });

  test('a slot that is later than catchUp is skipped', () => {
    const slot = since + DAY;
    const due = (late) => dueSlot(every(DAY), { last: since, now: slot + late, catchUp: 5 * MINUTE });
    expect(due(5 * MINUTE)).toEqual({ slot, runs: true });
    expect(due(5 * MINUTE + 1)).toEqual({ slot, runs: false, skipped: { from: slot, to: slot, count: 1 } });
  });
});

test("a trigger's identity outlasts a new order, input or spelling, and twins have their own", () => {
  const identities = (list) => withIdentities(load(`triggers: ${list}`).spec.triggers).map(({ identity }) => identity);
  const before = identities('[every: 1h, watch: in, every: 1h]');
  expect(new Set(before).size).toBe(3);
  expect(identities('[{watch: ./in/, input: a}, {every: 60m, input: b}, every: 1h]').sort()).toEqual(before.sort());
});

describe('paths into a delivery', () => {
  const body = { action: 'opened', draft: false, labels: [{ name: 'bug' }, { name: 'ui' }], headers: { to: 'x' } };
  const delivery = { headers: { 'x-github-event': 'issues' }, body };

  test.each([
    ['labels.name', ['bug', 'ui']],
    ['labels[1].name', ['ui']],
    ['headers.X-GitHub-Event', ['issues']],
    ['body.headers.to', ['x']],
    ['labels.length', []],
    ['constructor.name', []],
    ['action.missing', []],
  ])('%s gives %j', (path, values) => expect(valuesAt(delivery, path)).toEqual(values));

  test.each([
    ['{action: [opened, reopened], draft: false, labels.name: ui}', undefined],
    ['{action: opened, labels.name: {not: [bug]}}', 'labels.name'],
    ['{missing: {not: x}}', undefined],
    ['{missing: x}', 'missing'],
  ])('the filter %s fails at %s', (written, failed) => {
    const [{ filter }] = load(`triggers: [{webhook: in, filter: ${written}}]`).spec.triggers;
    expect(failedCondition(filter, delivery)).toBe(failed);
  });
});

test('temporary and listed files are ignored, and ordinary ones are not', () => {
  const isIgnored = ignoredFiles(['*.log', 'done/', './a/b.txt']);
  const ignored = [
    '.a.swp',
    'a.txt~',
    '#a#',
    '~$a.docx',
    'a.pdf.crdownload',
    '4913',
    'x/.git/HEAD',
    'x/a.log',
    'done/x/a',
    'a/b.txt',
  ];
  expect(ignored.filter((name) => !isIgnored(name))).toEqual([]);
  expect(['a.txt', '#1 invoice.pdf', 'x/a/b.txt', 'undone/a', 'tmp/a', 'template'].filter(isIgnored)).toEqual([]);
});

test.each([
  ['cron: "0 0 30 2 *"', 'cron: This never fires'],
  ['cron: "0 9 * * *", timezone: Berlin', 'timezone: Write a time zone'],
  ['every: 1h, catchUp: soon', 'catchUp: Write how late'],
  ['every: 1h, secret: x', 'secret: This key goes with webhook, not with every.'],
  ['webhook: in, secret: ""', 'secret: Write a secret that is not empty'],
  ['webhook: in, secret: ', 'secret: The value is missing.'],
  ['webhook: in, secret: "${EMPTY}"', 'secret: The value of ${EMPTY} does not fit.'],
  ['webhook: in, secret: "whsec_!"', 'secret: After whsec_ comes base64.'],
  ['webhook: /API/runs/x', "webhook: The agent's API uses /api/runs."],
  ['webhook: "/:anything"', "webhook: The agent's API uses"],
  ['webhook: "/in?x=1"', 'webhook: Write a path without ?'],
  ['webhook: in, filter: {issue: {state: open}}', 'filter.issue: Write a value, a list of values, or { not: value }.'],
  ['webhook: in, filter: opened', 'filter: Write a path and a value'],
  ['webhook: in, key: $.id', 'key: Write a path into the body'],
  ['webhook: in}, {webhook: /in', 'webhook: An earlier webhook takes all'],
])('the trigger {%s} is refused', (item, message) => {
  expect(refusal(() => load(`triggers: [{${item}}]`, { EMPTY: '' }))).toContain(`].${message}`);
});

test("the webhooks' own port needs a secret for each", () => {
  const yaml = 'interfaces: {webhooks: {port: 7701}}\ntriggers: [webhook: in]';
  expect(refusal(() => load(yaml))).toContain(
    '4: triggers[0].webhook: With interfaces.webhooks, every webhook needs a secret.',
  );
});
