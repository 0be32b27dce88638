# yaml-language-server: $schema=../../agent.schema.json
name: ticket-triage
title: Ticket triage
role: First-line support
description: Labels and routes support tickets, and drafts a reply to each. Sends nothing without your yes.
goal: |
  Each ticket that the input names has a label, a team and a saved draft reply. If the input names none, that goes
  for every ticket that has no team yet. A draft states only what the ticket or a help article supports.
instructions: instructions.md
model: sonnet

# The desk calls this for each new ticket, and for each later message on one.
triggers:
  - webhook: /hooks/ticket
    secret: ${DESK_WEBHOOK_SECRET}
    # One ticket's events run in order, in one conversation.
    key: ticket.number
    input: Triage the ticket that this event names.

tools:
  desk:
    command: node
    args: [./desk-server.js]

# Strangers write the tickets, so the agent gets no files, shell or web. Each tool is named, so that one which the
# server gains later stays refused until you add it.
allow:
  - mcp__desk__list_tickets
  - mcp__desk__read_ticket
  - mcp__desk__search_help
  - mcp__desk__route_ticket
  - mcp__desk__save_draft
# The one call that reaches a customer and cannot be undone.
approve:
  - mcp__desk__send_reply
approveTimeout: 24h

loop:
  maxSteps: 2
  budgetUsd: 0.50
