# yaml-language-server: $schema=../../agent.schema.json
name: inbox-folder
title: Inbox folder
description: Summarises each document that is dropped into a folder.
goal: The file named in the input has a summary in summaries/, or a note there that says why it could not be read.
instructions: instructions.md

# A dropped file may come from anyone, so the agent can do no more than read it and write a summary.
allow: [Read, "Edit(./summaries/**)"]
approveTimeout: 24h

triggers:
  - watch: ./inbox
    input: Summarise this file.
    ignore: ["*.zip", "*.dmg", "*.iso"]

# Lessons would carry text from one sender's file into the runs for the next.
memory: false

loop:
  plan: false
  budgetUsd: 0.50

interfaces:
  http: { port: 7712 }
