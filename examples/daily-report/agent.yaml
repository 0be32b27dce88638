# yaml-language-server: $schema=../../agent.schema.json
name: daily-report
title: Daily report
description: Sums up a folder of notes each working morning.
goal: reports/ has a report for today that says what is new in notes/ since the last one, or that nothing is.
instructions: instructions.md
workdir: ./files

# It reads its workdir and writes reports. It cannot change a note, run a command or reach the network.
allow: [Read, Glob, Grep, "Edit(./reports/**)"]
approveTimeout: 24h

triggers:
  - cron: "0 9 * * mon-fri"
    timezone: Europe/Berlin
    # A laptop that is opened by 17:00 still gets that day's report.
    catchUp: 8h
    input: Write today's report.

loop:
  plan: false
  budgetUsd: 0.50

interfaces:
  http: { port: 7711 }
