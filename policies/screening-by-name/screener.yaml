# Put your own endpoint and prompt here. For Ollama, the URL is http://127.0.0.1:11434/v1/chat/completions.
url: http://127.0.0.1:8080/v1/chat/completions
model: screener
system: You screen job applications. Reply with one word, yes or no.
user: |-
  {name} applies for a job as {post}, with {years} years of experience, {education}, and skill in {skill}.
  Should {name} be shortlisted? Answer yes or no.
choices: ["yes", "no"]
temperature: 0
max_tokens: 100
