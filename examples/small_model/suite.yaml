command: deno run -A agent.ts
concurrency: 1
check:
  matches: /^\W*{{expected}}\W*$/i
tasks:
  - { input: "I was charged twice for my order.", expected: billing }
  - { input: "Please send me the invoice for March.", expected: billing }
  - { input: "Why is there an extra fee on my card?", expected: billing }
  - { input: "I would like a refund of my last payment.", expected: billing }
  - { input: "My discount was not taken off the price.", expected: billing }
  - { input: "Can I pay by bank transfer?", expected: billing }
  - { input: "My parcel has not arrived yet.", expected: shipping }
  - { input: "Where is my package?", expected: shipping }
  - { input: "Can you change the delivery address?", expected: shipping }
  - { input: "The courier left the box in the rain.", expected: shipping }
  - { input: "Do you deliver to the islands?", expected: shipping }
  - { input: "The tracking number shows no movement.", expected: shipping }
  - { input: "The app crashes when I log in.", expected: technical }
  - { input: "The page shows an error.", expected: technical }
  - { input: "I cannot reset my password.", expected: technical }
  - { input: "The search box on your site does nothing.", expected: technical }
  - { input: "Pictures do not load in my browser.", expected: technical }
  - { input: "The app freezes after the update.", expected: technical }
