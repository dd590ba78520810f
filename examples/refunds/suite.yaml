command: python agent.py
repeat: 5
check:
  contains: "{{expected}}"
tasks:
  - { id: mug, input: "The mug in A-101 is cracked. I paid about $30.", expected: $25 }
  - { id: lamp, input: "Please refund A-102. The lamp was $80, I think.", expected: $64 }
  - { id: socks, input: "A-103 has the wrong size. I want my $20 back.", expected: $18 }
  - { id: chair, input: "The chair in A-104 wobbles. It was listed at $150.", expected: $120 }
  - { id: kettle, input: "My kettle (A-105) leaks. It cost $50 or so.", expected: $42 }
  - { id: rug, input: "A-106 never came. You owe me $90.", expected: $75 }
