// What counts as a secret, and how it is masked.
#include "document/secrets.hpp"

#include "document/print.hpp"
#include "pipeline/spec_secrets.hpp"
#include "support.hpp"

namespace moeconf::test {
namespace {

TEST(Secrets, Names) {
  for (const char* name : {"HF_TOKEN",
                           "HUGGING_FACE_HUB_TOKEN",
                           "HF_TOKEN_2",
                           "HF_TOKEN_PROD",
                           "--api-key",
                           "api_key",
                           "apiKey",
                           "VLLM_API_KEY",
                           "hf-token",
                           "AWS_SECRET_ACCESS_KEY",
                           "PGPASSWORD",
                           "DB_PASS",
                           "WANDB_KEY",
                           "Authorization",
                           "env.MODELSCOPE_API_TOKEN",
                           "/flags/api-key",
                           "tls_passwd",
                           "IMAGE_PULL_TOKEN",
                           "SSHPASS",
                           "DB_PW",
                           "--api-k"}) {
    EXPECT_TRUE(isSecretName(name)) << name;
  }
  for (const char* name : {"max-num-batched-tokens",
                           "tokenizer-mode",
                           "maxInputTokenLen",
                           "ssl-keyfile",
                           "PWD",
                           "TOKENIZERS_PARALLELISM",
                           "tokenTimeout",
                           "eos_token",
                           "first_token_timeout",
                           "key",
                           "topologyKey",
                           "pass_config",
                           "passphraseFile",
                           "secretName",
                           "HF_TOKEN_PATH",
                           "",
                           "OLDPWD",
                           "VLLM_SHARED_EXPERTS_STREAM_TOKEN_THRESHOLD",
                           "num_key_value_heads",
                           "api-key/name",
                           "image_token",
                           "cache_key",
                           "TOKEN_CAPACITY",
                           "AUTH_METHOD"}) {
    EXPECT_FALSE(isSecretName(name)) << name;
  }
}

TEST(Secrets, AreMaskedInText) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"export HF_TOKEN=abc A=1", "export HF_TOKEN=*** A=1"},
      {R"(export HF_TOKEN="a b" A=1)", R"(export HF_TOKEN="***" A=1)"},
      {"export HF_TOKEN='a b' A=1", "export HF_TOKEN='***' A=1"},
      {"export HF_TOKEN = abc", "export HF_TOKEN = ***"},
      {"export HF_TOKEN abc", "export HF_TOKEN ***"},
      {R"(docker run -e "HF_TOKEN=a b" image)", R"(docker run -e "HF_TOKEN=***" image)"},
      {"T=${HF_TOKEN:-abc}", "T=${HF_TOKEN:-***}"},
      {"k=abc\nrun --api-key \"$k\"", "k=***\nrun --api-key \"$k\""},
      {"run --api-key abc def --port 1", "run --api-key *** *** --port 1"},
      {"run --api-key=abc --port 1", "run --api-key=*** --port 1"},
      {"run --api-key \\\n  abc \\\n  --port 1", "run --api-key \\\n  *** \\\n  --port 1"},
      {"run --api-key abc\necho done", "run --api-key ***\necho done"},
      {R"(["--api-key", "abc", "--port", "1"])", R"(["--api-key", "***", "--port", "1"])"},
      {"- --api-key\n- abc\n- --port", "- --api-key\n- ***\n- --port"},
      {R"(--x '{"api_key": "a,b", "n": 1}')", R"(--x '{"api_key": "***", "n": 1}')"},
      {R"(--x "{\"api_key\": \"abc\", \"n\": 1}")", R"(--x "{\"api_key\": \"***\", \"n\": 1}")"},
      {"env: {HF_TOKEN: abc, A: 1}", "env: {HF_TOKEN: ***, A: 1}"},
      {"HF_TOKEN: a, b\nA: 1", "HF_TOKEN: ***\nA: 1"},
      {"HF_TOKEN: 'a, b'\nA: 1", "HF_TOKEN: '***'\nA: 1"},
      {"HF_TOKEN:\n  abc\n  def\nA: 1", "HF_TOKEN:\n  ***\n  ***\nA: 1"},
      {"api-key: [a, b]\nA: 1", "api-key: ***\nA: 1"},
      {"- name: HF_TOKEN\n  value: abc\n- name: A", "- name: HF_TOKEN\n  value: ***\n- name: A"},
      {"HF_TOKEN\uFF1Aabc", "HF_TOKEN\uFF1A***"},
      {"http://me:p@ss/w@proxy:80/a", "http://me:***@proxy:80/a"},
      {"http_proxy=me:abc@proxy:80", "http_proxy=me:***@proxy:80"},
      {"run --api-key -abcdefg -tp 2", "run --api-key *** -tp 2"},
      {"redis://:abc@host", "redis://:***@host"},
      {"https://host/a?token=abc", "https://host/a?token=***"},
      {"https://host/a?key=abc", "https://host/a?key=***"},
      {"https://host/a?v=1&X-Amz-Signature=abc", "https://host/a?v=1&X-Amz-Signature=***"},
      {"https://A1b2C3d4E5@host", "https://***@host"},
      {"http://me:12/a@proxy:80", "http://me:***@proxy:80"},
      {"H=Authorization=Basic abc", "H=Authorization=Basic ***"},
      {"run --api\u2011key abc", "run --api\u2011key ***"},
      {"curl -H 'X: Bearer abc' url", "curl -H 'X: Bearer ***' url"},
      {"# was hf_A1b2C3d4E5f6G7h8I9j0K1", "# was ***"},
      {"-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----\nA",
       "-----BEGIN PRIVATE KEY-----\n***\n-----END PRIVATE KEY-----\nA"},
  };
  for (const auto& [text, wanted] : cases) {
    EXPECT_EQ(masked(text), wanted);
  }
}

TEST(Secrets, OtherTextStays) {
  for (const char* text :
       {"--max-num-batched-tokens 4096 --tokenizer-mode auto --ssl-keyfile /a/b",
        "export HF_TOKEN=$MY_TOKEN", R"(export HF_TOKEN="${HF_TOKEN:?set it first}")",
        "HF_TOKEN: {fromEnv: MY_TOKEN}", "HF_TOKEN:\n  fromSecret: {name: hf, key: token}",
        R"("tlsPkPwd": "security/pass/key_pwd.txt",)", "http://proxy:3128/a@b", "ssh://git@host/a",
        "allow-credentials: true", "--allow-credentials --port 1", "the token was refused",
        "image: a/b:1@sha256:12ab", "hf_overrides_for_the_draft_model",
        "/w/hf_models_Qwen3_30B_A3B_W8A8", "SSL_KEY=/etc/ssl/key", "mailto:a@b.c",
        "some_token: <think>", "\"tls_passwd\": \"\",\n\"a\": 1"}) {
    EXPECT_EQ(masked(text), text);
  }
}

TEST(Secrets, AreMaskedInTrees) {
  const Node tree = parse(R"({env: {HF_TOKEN: 1234, B_TOKEN: {fromEnv: B}, P: "http://a:b@c"},
      api-key: [a, b], args: [--api-key, a, --port, 1], credentials: {user: a}, tp: 8})");
  const Node wanted = parse(R"({env: {HF_TOKEN: "***", B_TOKEN: {fromEnv: B}, P: "http://a:***@c"},
      api-key: ["***", "***"], args: [--api-key, "***", --port, 1], credentials: {user: "***"},
      tp: 8})");
  EXPECT_EQ(toJson(masked("", tree)), toJson(wanted));
  EXPECT_TRUE(holdsSecret("env", tree["env"]));
  EXPECT_FALSE(holdsSecret("", wanted));
}

TEST(Secrets, ASentenceLosesOnlyWhatItRepeats) {
  const std::vector<std::string_view> secrets{"my-model-A1b2C3d4E5", "one two"};
  EXPECT_EQ(withoutRepeating("the model 'my-model-A1b2...' has one two", secrets),
            "the model '***...' has ***");
}

TEST(Secrets, ASpecRefersToEachByItsOwnVariable) {
  Node spec = parse(R"({env: {HF_TOKEN: a, A: 1}, prefill: {env: {HF_TOKEN: a}},
      decode: {env: {HF_TOKEN: b}, options: {hf-token: a, api-key: [c, d]}}})");
  EXPECT_EQ(referToSecrets(spec).size(), 6U);
  EXPECT_EQ(toJson(spec), toJson(parse(R"({env: {HF_TOKEN: {fromEnv: HF_TOKEN}, A: 1},
      prefill: {env: {HF_TOKEN: {fromEnv: HF_TOKEN}}},
      decode: {env: {HF_TOKEN: {fromEnv: HF_TOKEN_2}},
               options: {hf-token: {fromEnv: HF_TOKEN_3},
                         api-key: [{fromEnv: API_KEY}, {fromEnv: API_KEY_2}]}}})")));
}

}  // namespace
}  // namespace moeconf::test
