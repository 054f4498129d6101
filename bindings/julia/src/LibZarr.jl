"""
Zarr v2 and v3, through the C library libzarr. Start with [`zarr_open`](@ref).

Indices start at 1 and axes are reversed: `t[lon, lat, time]` is xarray's `(time, lat, lon)`.
"""
module LibZarr

using Dates: Dates, Date, DateTime, Period
using LinearAlgebra: Adjoint, Transpose

export zarr_open, ZarrError, ZarrStore, ZarrGroup, ZarrArray, ZarrDataset, ZarrSchema, ZarrRagged
export create_array, create_group, create_dataset, create_ragged
export open_array, open_group, open_dataset, open_ragged
export consolidate!, move!, refresh!, zarr_copy
export chunk_index, chunk_indices, chunk_key, chunk_ranges, stored_chunks
export read_chunk, read_encoded, write_chunk!, write_encoded!
export add_axis!, add_coordinate!, add_dimension!, add_group!, add_time!, add_variable!
export begin_step!, begin_steps!, commit!, set_growing!, truncate_after!
export add_field!, add_statistic!, add_stream!, advance!, checkpoint!, end_periods!, sample!
export ZarrForcing, open_forcing
export Between, Nearest, Positions, positions
export CalendarDate, DateTime64, TimeDelta64, TimeUnits, decode_time, encode_time

VERSION >= v"1.11" && eval(Expr(:public, :codecs, :stores, :version, :walk))

include("error.jl")
include("c/C.jl")
include("handles.jl")
include("marshal.jl")
include("features.jl")

include("ticks.jl")
include("calendar.jl")
include("json.jl")
include("elements.jl")
include("structs.jl")
include("strings.jl")
include("buffers.jl")

include("types.jl")
include("attributes.jl")
include("store.jl")
include("raw_keys.jl")
include("groups.jl")

include("array.jl")
include("builder.jl")
include("selection.jl")
include("transfer.jl")
include("indexing.jl")
include("blocks.jl")
include("copying.jl")
include("reductions.jl")
include("broadcast.jl")
include("whole.jl")
include("chunks.jl")

include("schema.jl")
include("labels.jl")
include("dataset.jl")
include("steps.jl")
include("streams.jl")
include("forcing.jl")
include("ragged.jl")
include("zarr_copy.jl")

include("properties.jl")
include("show.jl")
include("precompile.jl")

end
