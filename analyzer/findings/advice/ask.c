#include "analyzer/findings/advice/ask.h"

#include "analyzer/model/amount.h"
#include "base/memory.h"

static const char *phrase_of(struct rule_context *context, const struct request *request, unsigned parts)
{
    const char *options = keep(context, request_options(request, context->run, parts));

    return options ? keep(context, must_format("%s for `%s`", request->scheduler->name, options)) : NULL;
}

const char *ask_phrase(struct rule_context *context, unsigned parts)
{
    return context->resources->no_request ? NULL : phrase_of(context, &context->resources->request, parts);
}

const char *ask_for_threads(struct rule_context *context, size_t threads)
{
    const struct run *run = context->run;
    struct request request = context->resources->request;

    if (context->resources->no_request) {
        request =
            (struct request){ .scheduler = scheduler_of(run),
                              .gpus_per_node = larger(0, context->resources->nodes[0].grant.allotment.gpus),
                              .ranks = (int64_t)run->process_count,
                              .nodes = (int64_t)run->node_count,
                              .memory_bytes = UNKNOWN };
        request.ranks_per_node = (request.ranks + request.nodes - 1) / request.nodes;
    }
    request.cpus_per_rank = (int64_t)threads;
    return phrase_of(context, &request, ASK_CPUS);
}
