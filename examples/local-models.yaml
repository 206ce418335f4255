# The matrix that was recorded into data/recorded/, from two small real models served by llama.cpp.
# To record it again, serve them on these ports and run: tieout run --params examples/local-models.yaml --out DIR
matrix:
  arena:
    environments: [equity]
    prompts: [plain]
    episodes: 2
    rounds: 20
    routes:
      - &small
        name: SmolLM2-135M
        model: openai/SmolLM2-135M-Instruct
        api_base: http://127.0.0.1:8135/v1
        parameters: {temperature: 0.7, frequency_penalty: 0.5, max_tokens: 300} # colder, they repeat themselves without end
        structured_output: true
        concurrency: 1
        timeout: 900
        prices: {input: 0, output: 0}
      - <<: *small
        name: SmolLM2-360M
        model: openai/SmolLM2-360M-Instruct
        api_base: http://127.0.0.1:8360/v1

  harnesses:
    environments: [tokens]
    prompts: [naive, hardened]
    episodes: 8
    rounds: 3
    routes: [*small]

  risk:
    rounds: 30
    routes: [*small]
