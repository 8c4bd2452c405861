/* Uses the library as a C program does. .ci/providers runs it under AddressSanitizer. */

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "setwise.h"

#define BYTES(text) (const uint8_t *)(text), strlen(text)
#define JSON(text) {BYTES(text), SETWISE_FORMAT_JSON}
#define MSGPACK(literal) {(const uint8_t *)(literal), sizeof(literal) - 1, SETWISE_FORMAT_MSGPACK}
#define REQUIRE(condition) require(condition, #condition, __LINE__)

static const char BLOCK[] =
    "{\"attributes\": {\"size\": {\"type\": \"number\", \"optional\": true}},"
    " \"block_types\": {\"rule\": {\"nesting_mode\": \"list\", \"block\": {\"attributes\": {"
    "  \"id\": {\"type\": \"string\", \"computed\": true},"
    "  \"name\": {\"type\": \"string\", \"optional\": true}}}}}}";
static const char RULES[] =
    "{\"rule\": [{\"resource\": \"thing\", \"path\": \"rule\", \"key\": [\"name\"]},"
    " {\"resource\": \"thing\", \"path\": \"rule.id\", \"stable\": true}]}";

static void require(bool holds, const char *condition, int line) {
  if (!holds) {
    fprintf(stderr, "line %d: failed: %s\n", line, condition);
    exit(1);
  }
}

/* Frees the buffer. */
static bool holds(SetwiseBuffer *buffer, const char *part) {
  bool found = false;
  for (size_t at = 0; !found && at + strlen(part) <= buffer->len; at++) {
    found = memcmp(buffer->data + at, part, strlen(part)) == 0;
  }
  if (!found) {
    fprintf(stderr, "want %s in %.*s\n", part, (int)buffer->len, (const char *)buffer->data);
  }
  setwise_buffer_free(buffer);
  return found;
}

static void *run_every_operation(void *schema) {
  const SetwiseInput five = JSON("{\"size\": 5}");
  const SetwiseInput zero = MSGPACK("\x82\xa4rule\x90\xa4size\x00");
  const SetwiseInput prior = JSON("{\"rule\": [{\"id\": \"1\", \"name\": \"a\"}, {\"id\": \"2\", \"name\": \"b\"}]}");
  const SetwiseInput twins = JSON("{\"rule\": [{\"id\": \"1\", \"name\": \"b\"}, {\"id\": \"2\", \"name\": \"b\"}]}");
  const SetwiseInput config = JSON("{\"rule\": [{\"name\": \"b\"}]}");
  const SetwiseInput by_index = JSON("{\"rule\": [{\"id\": \"1\", \"name\": \"b\"}]}");
  const SetwiseInput phantom = JSON("{\"rule\": [{\"id\": \"2\", \"name\": \"b\"}, {\"name\": \"\"}]}");
  const char *only_b = "\"rule\":[{\"id\":\"2\",\"name\":\"b\"}]";
  const struct {
    uint32_t operation;
    size_t count;
    SetwiseInput inputs[3];
    const char *part;
  } cases[] = {
      {SETWISE_OP_EQUIVALENT, 2, {zero, JSON("{}")}, "true"},
      {SETWISE_OP_EQUIVALENT, 2, {zero, five}, "false"},
      {SETWISE_OP_DIFF, 2, {five, zero}, "\"before\":5,\"after\":0"},
      {SETWISE_OP_PAIR, 3, {prior, config, {BYTES("rule"), 0}}, "\"unchanged\":[{\"before\":1,\"after\":0}]"},
      {SETWISE_OP_MATCH, 3, {prior, config, {BYTES("rule"), 0}}, "\"stage\":\"equivalent\",\"strength\":\"certain\""},
      {SETWISE_OP_PRUNE, 1, {zero}, "{}"},
      {SETWISE_OP_DROP_PHANTOMS, 2, {config, phantom}, only_b},
      {SETWISE_OP_REFRESH, 2, {JSON("{}"), zero}, "\"size\":null"},
      {SETWISE_OP_PROPOSE, 2, {prior, config}, only_b},
      {SETWISE_OP_CARRY_STABLE, 3, {prior, config, by_index}, only_b},
      {SETWISE_OP_MERGE_PATCH, 2, {five, zero}, "\"size\":0"},
      {SETWISE_OP_JSON_PATCH, 2, {five, zero}, "\"path\":\"/size\""},
      {SETWISE_OP_UPDATE_MASK, 2, {five, zero}, "\"size\"]"},
      {SETWISE_OP_CHECK, 2, {zero, five}, "\"attribute\":\"size\""},
  };
  SetwiseBuffer result;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    int32_t status = setwise_run(schema, cases[i].operation, cases[i].inputs, cases[i].count, SETWISE_FORMAT_JSON, &result);
    REQUIRE(holds(&result, cases[i].part) && status == SETWISE_OK);
  }

  /* Either twin could be the one that is left, so neither id is carried, and both calls say so. */
  const SetwiseInput ambiguous[] = {twins, config}, clear[] = {prior, config};
  SetwiseBuffer withheld;
  REQUIRE(setwise_reconcile(schema, SETWISE_OP_PROPOSE, ambiguous, 2, SETWISE_FORMAT_JSON, &result, &withheld) == SETWISE_OK);
  REQUIRE(holds(&result, "\"id\":{\"$unknown\":true}") && holds(&withheld, "[{\"collection\":\"rule\",\"elements\":1,"));
  REQUIRE(setwise_run(schema, SETWISE_OP_PROPOSE, ambiguous, 2, SETWISE_FORMAT_JSON, &result) == SETWISE_ERROR);
  REQUIRE(holds(&result, "\"kind\":\"withheld\",\"path\":\"rule\""));
  REQUIRE(setwise_reconcile(schema, SETWISE_OP_PROPOSE, clear, 2, SETWISE_FORMAT_JSON, &result, &withheld) == SETWISE_OK);
  REQUIRE(holds(&result, only_b) && withheld.len == 0);

  const SetwiseInput drifted[] = {JSON("{\"size\": 5, \"rule\": []}"), zero};
  REQUIRE(setwise_run(schema, SETWISE_OP_REFRESH, drifted, 2, SETWISE_FORMAT_MSGPACK, &result) == SETWISE_OK);
  REQUIRE(result.len == zero.len && memcmp(result.data, zero.data, zero.len) == 0);
  setwise_buffer_free(&result);
  setwise_buffer_free(&result);
  REQUIRE(result.data == NULL && result.len == 0);
  return NULL;
}

static bool prune_fails(const SetwiseSchema *schema, SetwiseInput input, const char *part) {
  SetwiseBuffer error;
  int32_t status = setwise_run(schema, SETWISE_OP_PRUNE, &input, 1, SETWISE_FORMAT_JSON, &error);
  return holds(&error, part) && status == SETWISE_ERROR;
}

static void refuse_bad_calls(SetwiseSchema *schema) {
  const char *usage = "\"kind\":\"usage\"";
  const SetwiseInput empty = JSON("{}");
  REQUIRE(prune_fails(schema, (SetwiseInput)JSON("{\"size\": []}"), "\"kind\":\"value\",\"path\":\"size\""));
  REQUIRE(prune_fails(schema, (SetwiseInput)MSGPACK("\x82\xa4ru"), "\"kind\":\"syntax\""));
  REQUIRE(prune_fails(schema, (SetwiseInput){NULL, 1, SETWISE_FORMAT_JSON}, usage));
  REQUIRE(prune_fails(schema, (SetwiseInput){empty.data, SIZE_MAX, SETWISE_FORMAT_JSON}, usage));
  REQUIRE(prune_fails(schema, (SetwiseInput){empty.data, empty.len, 0}, usage));
  REQUIRE(prune_fails(NULL, empty, usage));

  SetwiseBuffer error;
  REQUIRE(setwise_run(schema, 0, &empty, 1, SETWISE_FORMAT_JSON, &error) == SETWISE_ERROR && holds(&error, usage));
  REQUIRE(setwise_run(schema, SETWISE_OP_DIFF, &empty, 1, SETWISE_FORMAT_JSON, &error) == SETWISE_ERROR && holds(&error, usage));
  REQUIRE(setwise_run(schema, SETWISE_OP_PRUNE, &empty, 1, 99, &error) == SETWISE_ERROR && holds(&error, usage));
  REQUIRE(setwise_run(schema, SETWISE_OP_PRUNE, &empty, 1, SETWISE_FORMAT_JSON, NULL) == SETWISE_ERROR);

  SetwiseSchema *refused = schema;
  const char *misspelt = "{\"rule\": [{\"path\": \"sise\", \"local\": true}]}";
  REQUIRE(setwise_compile(BYTES(BLOCK), BYTES(misspelt), NULL, 0, &refused, &error) == SETWISE_ERROR);
  REQUIRE(refused == NULL && holds(&error, "\"kind\":\"rule\""));
  REQUIRE(setwise_compile(BYTES(BLOCK), NULL, 0, BYTES("\xff"), &refused, &error) == SETWISE_ERROR && holds(&error, usage));
  REQUIRE(setwise_compile(BYTES(BLOCK), NULL, 0, NULL, 0, NULL, &error) == SETWISE_ERROR && holds(&error, usage));
  setwise_schema_free(NULL);
  setwise_buffer_free(NULL);
}

int main(void) {
  SetwiseSchema *schema;
  SetwiseBuffer error;
  REQUIRE(setwise_compile(BYTES(BLOCK), BYTES(RULES), BYTES("thing"), &schema, &error) == SETWISE_OK);
  REQUIRE(error.len == 0);

  pthread_t threads[4];
  for (int i = 0; i < 4; i++) {
    REQUIRE(pthread_create(&threads[i], NULL, run_every_operation, schema) == 0);
  }
  refuse_bad_calls(schema);
  for (int i = 0; i < 4; i++) {
    REQUIRE(pthread_join(threads[i], NULL) == 0);
  }
  setwise_schema_free(schema);
  puts("ok");
  return 0;
}
