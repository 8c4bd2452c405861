/* Stands around a provider as a C program would. .ci/providers runs it under AddressSanitizer. */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "setwise.h"

#define BYTES(text) (const uint8_t *)(text), strlen(text)
#define JSON(text) {BYTES(text), SETWISE_FORMAT_JSON}
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static const char BLOCK[] =
    "{\"attributes\": {\"key\": {\"type\": \"string\", \"optional\": true},"
    " \"zones\": {\"type\": [\"set\", \"string\"], \"optional\": true}}}";
static const char RULES[] = "{\"rule\": [{\"resource\": \"acme_*\", \"path\": \"key\", \"local\": true}]}";

/* Frees the buffer. */
static bool begins(SetwiseBuffer *buffer, const char *start) {
  bool holds = buffer->len >= strlen(start) && memcmp(buffer->data, start, strlen(start)) == 0;
  if (!holds) {
    fprintf(stderr, "want %s, got %.*s\n", start, (int)buffer->len, (const char *)buffer->data);
  }
  setwise_buffer_free(buffer);
  return holds;
}

static const char USAGE[] = "{\"kind\":\"usage\"";

static SetwiseInput lent(SetwiseBuffer buffer) { return (SetwiseInput){buffer.data, buffer.len, SETWISE_FORMAT_MSGPACK}; }

static void read_a_resource(const SetwiseLifecycle *lifecycle) {
  SetwiseRequest request = {.call = SETWISE_CALL_READ, .flags = SETWISE_REQUEST_LIST_FIRED, .prior = JSON("{\"key\": \"k\"}")};
  SetwiseAnswer answer = {.state = JSON("{\"zones\": []}")};
  SetwiseStep step;
  REQUIRE(setwise_lifecycle_handles(lifecycle, SETWISE_CALL_READ) && !setwise_lifecycle_handles(lifecycle, SETWISE_CALL_VALIDATE));

  REQUIRE(setwise_exchange_begin(lifecycle, &request, &step) == SETWISE_OK);
  REQUIRE(step.exchange && step.call == SETWISE_CALL_READ && step.prior.len == 0);
  REQUIRE(setwise_exchange_resume(&step, &answer) == SETWISE_OK && !step.exchange && step.answer == 0);
  REQUIRE(begins(&step.state, "\x82\xa3key\xa1k\xa5zones\x90") && begins(&step.fired, "[0]") && step.diagnostics.len == 0);
  REQUIRE(setwise_exchange_resume(&step, &answer) == SETWISE_ERROR && begins(&step.error, USAGE));

  answer.flags = SETWISE_ANSWER_FAILED;
  REQUIRE(setwise_exchange_begin(lifecycle, &request, &step) == SETWISE_OK);
  REQUIRE(setwise_exchange_resume(&step, &answer) == SETWISE_OK && step.answer == 0 && step.state.len == 0);
  setwise_step_free(&step);

  REQUIRE(setwise_lifecycle_note_import(lifecycle, &request.prior, &step.error) == SETWISE_OK && step.error.len == 0);
}

/* The rule keeps a zone out of the state, so the update is preceded by a Read, and is handed the zone. */
static void update_a_resource(void) {
  const char *rules = "{\"rule\": [{\"path\": \"zones\", \"ignore\": \"x\"}]}";
  const SetwiseInput edited = JSON("{\"key\": \"b\", \"zones\": []}");
  const SetwiseRequest request = {
      .call = SETWISE_CALL_APPLY, .prior = JSON("{\"key\": \"a\", \"zones\": []}"), .config = edited, .planned = edited};
  SetwiseAnswer answer = {.state = JSON("{\"key\": \"a\", \"zones\": [\"x\"]}")};
  SetwiseLifecycle *lifecycle;
  SetwiseStep step;
  REQUIRE(setwise_lifecycle_compile(BYTES(BLOCK), BYTES(rules), BYTES("acme_disk"), &lifecycle, &step.error) == SETWISE_OK);

  REQUIRE(setwise_exchange_begin(lifecycle, &request, &step) == SETWISE_OK && step.call == SETWISE_CALL_READ);
  REQUIRE(setwise_exchange_resume(&step, &answer) == SETWISE_OK && step.exchange && step.call == SETWISE_CALL_APPLY);
  REQUIRE(step.planned.len == 16 && memcmp(step.planned.data, "\x82\xa3key\xa1" "b\xa5zones\x91\xa1x", 16) == 0);
  const SetwiseAnswer echo = {.state = lent(step.planned)};
  REQUIRE(setwise_exchange_resume(&step, &echo) == SETWISE_OK && !step.exchange && step.answer == 1);
  REQUIRE(begins(&step.state, "\x82\xa3key\xa1" "b\xa5zones\x90"));
  setwise_step_free(&step);

  answer.flags = SETWISE_ANSWER_FAILED;
  REQUIRE(setwise_exchange_begin(lifecycle, &request, &step) == SETWISE_OK);
  setwise_lifecycle_free(lifecycle); /* an exchange may outlive it */
  REQUIRE(setwise_exchange_resume(&step, &answer) == SETWISE_OK && !step.exchange && step.answer == -1);
  REQUIRE(begins(&step.diagnostics, "[{\"severity\":\"error\""));
  setwise_step_free(&step);
}

static bool refuses(const SetwiseLifecycle *lifecycle, const SetwiseAnswer *answer) {
  const SetwiseRequest request = {.call = SETWISE_CALL_READ, .prior = JSON("{}")};
  SetwiseStep step;
  REQUIRE(setwise_exchange_begin(lifecycle, &request, &step) == SETWISE_OK);
  return setwise_exchange_resume(&step, answer) == SETWISE_ERROR && !step.exchange && begins(&step.error, USAGE);
}

static void refuse_bad_calls(const SetwiseLifecycle *lifecycle) {
  const SetwiseRequest good = {.call = SETWISE_CALL_READ, .prior = JSON("{}")};
  const SetwiseRequest bad[] = {{.call = 0}, {.call = SETWISE_CALL_READ, .flags = 1 << 20}, {.call = SETWISE_CALL_READ, .prior = {NULL, 1, 0}}};
  SetwiseStep step;
  for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
    REQUIRE(setwise_exchange_begin(lifecycle, &bad[i], &step) == SETWISE_ERROR && begins(&step.error, USAGE));
  }
  REQUIRE(setwise_exchange_begin(NULL, &good, &step) == SETWISE_ERROR && begins(&step.error, USAGE));
  REQUIRE(setwise_exchange_begin(lifecycle, NULL, &step) == SETWISE_ERROR && begins(&step.error, USAGE));
  REQUIRE(setwise_exchange_begin(lifecycle, &good, NULL) == SETWISE_ERROR && setwise_exchange_resume(NULL, NULL) == SETWISE_ERROR);

  const SetwiseInput unended = {BYTES("key"), SETWISE_PATH_ATTRIBUTE};
  REQUIRE(refuses(lifecycle, NULL) && refuses(lifecycle, &(SetwiseAnswer){.flags = 1 << 20}));
  REQUIRE(refuses(lifecycle, &(SetwiseAnswer){.requires_replace = &unended, .requires_replace_count = 1}));

  REQUIRE(setwise_exchange_begin(lifecycle, &good, &step) == SETWISE_OK && step.exchange);
  setwise_step_free(&step); /* unfinished */
  setwise_step_free(&step);
  setwise_step_free(NULL);
}

static void work_on_rules(void) {
  SetwiseBuffer result;
  const SetwiseInput toml = JSON("[[rule]]\nzero = 'same'\n");
  REQUIRE(setwise_rules(SETWISE_RULES_FROM_TOML, &toml, 1, &result) == SETWISE_OK && begins(&result, "{"));
  REQUIRE(setwise_rules(SETWISE_RULES_FROM_JSON, &toml, 1, &result) == SETWISE_ERROR && begins(&result, "{\"kind\":"));

  const SetwiseInput names[] = {JSON(RULES), JSON("other"), JSON("acme_disk")};
  REQUIRE(setwise_rules(SETWISE_RULES_NAMED_TYPES, names, 3, &result) == SETWISE_OK && begins(&result, "[\"acme_disk\"]"));
  REQUIRE(setwise_rules(SETWISE_RULES_CHECK_NAMES, names, 3, &result) == SETWISE_OK && result.len == 0);
  REQUIRE(setwise_rules(SETWISE_RULES_CHECK_NAMES, names, 2, &result) == SETWISE_ERROR);
  REQUIRE(begins(&result, "{\"kind\":\"rule\",\"path\":\"rule[0].resource\""));

  const SetwiseInput types[] = {JSON(RULES), JSON("acme_bare"), JSON("{}"), JSON("acme_disk"), JSON(BLOCK)};
  REQUIRE(setwise_rules(SETWISE_RULES_CHECK, types, 5, &result) == SETWISE_OK && result.len == 0);
  REQUIRE(setwise_rules(SETWISE_RULES_CHECK, types, 3, &result) == SETWISE_ERROR);
  REQUIRE(begins(&result, "{\"kind\":\"rule\",\"path\":\"rule[0].path\""));
  REQUIRE(setwise_rules(SETWISE_RULES_CHECK, types, 2, &result) == SETWISE_ERROR && begins(&result, USAGE));
}

static void hash_a_set(void) {
  SetwiseSchema *schema;
  SetwiseBuffer result;
  const SetwiseInput inputs[] = {JSON("{\"zones\": [\"d\"]}"), JSON("zones")};
  REQUIRE(setwise_compile(BYTES(BLOCK), NULL, 0, NULL, 0, &schema, &result) == SETWISE_OK);
  REQUIRE(setwise_run(schema, SETWISE_OP_HASH, inputs, 2, SETWISE_FORMAT_JSON, &result) == SETWISE_OK);
  REQUIRE(begins(&result, "{\"elements\":[{\"text\":\"d;\",\"code\":4047721848}],\"order\":[4047721848],\"collisions\":[]}"));
  setwise_schema_free(schema);
}

int main(void) {
  SetwiseLifecycle *lifecycle;
  SetwiseBuffer error;
  REQUIRE(setwise_lifecycle_compile(BYTES(BLOCK), BYTES(RULES), BYTES("acme_disk"), &lifecycle, &error) == SETWISE_OK);
  read_a_resource(lifecycle);
  refuse_bad_calls(lifecycle);
  setwise_lifecycle_free(lifecycle);
  REQUIRE(setwise_lifecycle_compile(BYTES("{"), BYTES(RULES), BYTES("acme_disk"), &lifecycle, &error) == SETWISE_ERROR);
  REQUIRE(lifecycle == NULL && begins(&error, "{\"kind\":\"syntax\""));
  setwise_lifecycle_free(lifecycle);

  update_a_resource();
  work_on_rules();
  hash_a_set();
  unsigned parts[3];
  REQUIRE(sscanf(setwise_version(), "%u.%u.%u", &parts[0], &parts[1], &parts[2]) == 3);
  puts("ok");
  return 0;
}
