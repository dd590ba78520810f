description: Replies with something other than a team's name
advice: Tell the agent to reply with the name of the team alone.
match: { role: assistant, text: '\w\W+\w' }
expect: { role: assistant, text: '(?i)^\W*(billing|shipping|technical)\W*$' }
