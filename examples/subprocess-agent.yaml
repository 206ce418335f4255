matrix:
  arena:
    routes:
      - name: buy-and-hold
        command: [python3, examples/subprocess_agent.py]
        timeout: 30
    episodes: 2
