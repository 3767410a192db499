version: 1
name: Three agents write a paper
norms:
  good-organisation:
    description: Every role is played, every obligation is met and every dependency is served.
    source: Jensen (2015), Model Checking AORTA
    verify: [team.gwen, conduct.aorta, paper.mm]
  paper:
    description: The paper is submitted, and not before it is approved.
    verify: [team.gwen, conduct.aorta, paper.mm, paper.psl]
  recorded-run:
    description: In a made-up log of one run, every obligation was met before its deadline.
    verify: [paper.mm, events.csv]
