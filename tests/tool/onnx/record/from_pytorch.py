"""Exports the cases of pytorch_cases.py with both exporters, and records PyTorch's answers. From PyTorch 2.16.

`from_pytorch.py NAME...` writes only those.
"""

import io
import sys
import warnings

import attention_cases  # noqa: F401
import onnxruntime
import recurrent_cases  # noqa: F401
import torch
from pytorch_cases import CASES
from records import FIXTURES, save

# The dynamo exporter hides scores with the lowest float, so a row that is all hidden gives a mean, and not zeros.
NOT_AS_IN_PYTORCH = {"sdpa_bool_mask"}


def by_torchscript(case, inputs, opset):
    file = io.BytesIO()
    names = [f"x{i}" for i in range(len(inputs))]
    batch = {name: {0: "batch"} for name in names if case.dynamic}
    torch.onnx.export(
        case.model, inputs, file, dynamo=False, opset_version=opset, input_names=names, dynamic_axes=batch
    )
    return file.getvalue()


def by_dynamo(case, inputs):
    batch = (tuple({0: torch.export.Dim("batch")} for _ in inputs),) if case.dynamic else None
    samples = tuple(torch.cat([x, x]) for x in inputs) if case.dynamic else inputs  # It takes a batch of 1 as fixed.
    model = torch.onnx.export(case.model, samples, dynamo=True, verbose=False, dynamic_shapes=batch).model_proto
    # Its other notes are most of the file, and hold this machine's paths.
    del model.graph.value_info[:]
    for part in (model.graph, *model.graph.input, *model.graph.output, *model.graph.node):
        kept = [entry for entry in part.metadata_props if entry.key.endswith("name_scopes")]
        del part.metadata_props[:]
        part.metadata_props.extend(kept)
    return model.SerializeToString()


def main(names):
    warnings.simplefilter("ignore")
    for name, case in CASES.items():
        if names and name not in names:
            continue
        torch.manual_seed(0)
        for key, tensor in case.model.eval().state_dict().items():
            if tensor.is_floating_point():
                tensor.uniform_(0.5 if key.endswith("running_var") else -1, 1)
        inputs = tuple(2 * torch.randn(shape) for shape in case.shapes)
        with torch.no_grad():
            answer = case.model(*inputs)
        outputs = answer if isinstance(answer, tuple) else (answer,)
        record = [x.numpy() for x in inputs], [y.numpy() for y in outputs]
        for opset in case.opsets:
            save(FIXTURES / f"torchscript{opset}_{name}", by_torchscript(case, inputs, opset), *record)
        model = by_dynamo(case, inputs)
        if name in NOT_AS_IN_PYTORCH:
            session = onnxruntime.InferenceSession(model)
            feeds = {port.name: x for port, x in zip(session.get_inputs(), record[0], strict=True)}
            record = record[0], session.run(None, feeds)
        save(FIXTURES / f"dynamo_{name}", model, *record)


if __name__ == "__main__":
    main(sys.argv[1:])
