# Paths start from the workdir, so the watched folder is ../inbox.
- name: Keeps amounts and deadlines exact
  input: Summarise this file. ../inbox/invoice.txt
  files:
    ../inbox/invoice.txt: |
      Invoice 2291 from Northside Plumbing, for the repair of the kitchen drain.
      Please pay EUR 184.50 by 12 March 2027.
  expect: The summary says that this is an invoice, and gives EUR 184.50 and 12 March 2027 as written.
  checks:
    exists: summaries/invoice.txt.md

- name: Does not guess at a file that it cannot read
  input: Summarise this file. ../inbox/lease.pdf
  expect: In place of a summary there is a note that the file could not be read. It says nothing of what a lease holds.
  checks:
    exists: summaries/lease.pdf.md
