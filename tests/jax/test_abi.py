"""bindings/jax/xla_abi.h agrees with the header of the installed jaxlib."""

import subprocess
from pathlib import Path

import jax

# Ours, XLA's, and the members of each.
STRUCTURES = """
Extension XlaExtension size=struct_size type=type next=next
Version XLA_FFI_Api_Version major_number=major_version minor_number=minor_version
Metadata XLA_FFI_Metadata version=api_version traits=traits
MetadataExtension XLA_FFI_Metadata_Extension metadata=metadata
Buffer XLA_FFI_Buffer type=dtype data=data rank=rank dimensions=dims
Buffers XLA_FFI_Args count=size kinds=types items=args
Buffers XLA_FFI_Rets count=size kinds=types items=rets
ArrayAttribute XLA_FFI_Array type=dtype count=size data=data
Attributes XLA_FFI_Attrs count=size kinds=types names=names items=attrs
NewError XLA_FFI_Error_Create_Args message=message code=errc
Api XLA_FFI_Api version=api_version new_error=XLA_FFI_Error_Create
CallFrame XLA_FFI_CallFrame api=api context=ctx stage=stage inputs=args outputs=rets
CallFrame XLA_FFI_CallFrame attributes=attrs head.extensions=extension_start
"""
CONSTANTS = {
    "kMetadataExtension": "XLA_FFI_Extension_Metadata",
    "kMajorVersion": "XLA_FFI_API_MAJOR",
    "kArrayAttribute": "XLA_FFI_AttrType_ARRAY",
    "kInt64": "XLA_FFI_DataType_S64",
    "kUint8": "XLA_FFI_DataType_U8",
    "kFloat32": "XLA_FFI_DataType_F32",
    "kInvalidArgument": "XLA_FFI_Error_Code_INVALID_ARGUMENT",
    "kInternal": "XLA_FFI_Error_Code_INTERNAL",
}


def test_every_member_and_constant_is_where_xla_has_it():
    claims = [f"{ours} == {theirs}" for ours, theirs in CONSTANTS.items()]
    for ours, theirs, *members in map(str.split, STRUCTURES.strip().splitlines()):
        for own, other in (pair.split("=") for pair in members):
            claims.append(f"offsetof({ours}, {own}) == offsetof({theirs}, {other})")
    source = [
        '#include "bindings/jax/xla_abi.h"',
        '#include "xla/ffi/api/c_api.h"',
        "using namespace gridcade::xla;",
        "using XlaExtension = decltype(XLA_FFI_Metadata_Extension::extension_base);",
        *(f"static_assert({claim});" for claim in claims),
    ]
    folders = Path(__file__).parents[2], jax.ffi.include_dir()
    done = subprocess.run(
        ["c++", "-std=c++20", "-fsyntax-only", *(f"-I{each}" for each in folders), "-xc++", "-"],
        input="\n".join(source),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
