# Datasets: opening them, and reading and writing by label.

dataset_from(open, arguments...) =
    ZarrDataset(open_node(C.zarr_dataset, open, C.zarr_dataset_close, arguments...)...)

"""
    open_dataset([f], parent, path="") -> ZarrDataset

Opens a group as a dataset, whoever wrote it.
"""
open_dataset(parent::Container, path::Name="") = dataset_from(C.zarr_dataset_open, parent, path)

"""
    create_dataset([f], parent, [path], schema; exist_ok=false) -> ZarrDataset

Creates all that `schema` declares, or nothing if any of it is wrong or already there. With `exist_ok`, for a run
that may be resumed, creates what is missing; what is there must agree with the schema.
"""
function create_dataset(parent::Container, path::Name, schema::ZarrSchema; exist_ok::Bool=false)
    create = exist_ok ? C.zarr_dataset_open_or_create : C.zarr_dataset_create
    return dataset_from(create, parent, path, schema.handle)
end

create_dataset(parent::Container, schema::ZarrSchema; settings...) = create_dataset(parent, "", schema; settings...)

"""
    merge!(dataset::ZarrDataset, schema::ZarrSchema; replace=false)

Adds what `schema` declares, which may use the dataset's dimensions. A variable that is already there is an error,
unless `replace` is set: then its values are deleted.
"""
function Base.merge!(dataset::ZarrDataset, schema::ZarrSchema; replace::Bool=false)
    C.zarr_dataset_add(dataset.handle, schema.handle, replace)
    return dataset
end

shown_code(dataset::ZarrDataset, name::Name) = get_value(Int32, C.zarr_dataset_dtype, dataset.handle, String(name))

Base.keys(dataset::ZarrDataset) = sort!([dataset.coordinates; dataset.variables])
Base.haskey(dataset::ZarrDataset, name) = name isa Name && !isnothing(if_found(() -> shown_code(dataset, name)))
Base.get(dataset::ZarrDataset, name, default) = haskey(dataset, name) ? dataset[name] : default

function Base.getindex(dataset::ZarrDataset, name::Name)
    handle = child(C.zarr_array, dataset.store, C.zarr_dataset_array, C.zarr_array_close, dataset.handle, String(name))
    return ZarrArray(handle, dataset.store, full_path(dataset, name))
end

function dimension(dataset::ZarrDataset, name::String)
    length, chunk, grows = Ref{Int64}(), Ref{Int64}(), Ref{Int32}()
    C.zarr_dataset_dimension(dataset.handle, name, length, chunk, grows)
    return (length=length[], chunk=chunk[] == 0 ? nothing : chunk[], grows=grows[] != 0)
end

"One variable, or several as a last axis."
const Variables = Union{Name,AbstractVector{<:Name}}

listed(name::Name) = [String(name)]
listed(names::AbstractVector) = isempty(names) ? throw(ArgumentError("no variable is named")) : String.(names)

c_variable(names::Variables) = names isa Name ? String(names) : C_NULL
with_variables(names::Variables, chosen::Tuple) = names isa Name ? chosen : (chosen..., "variable" => listed(names))

variable_dimensions(dataset::ZarrDataset, name::String) =
    reverse!(get_names(C.zarr_dataset_variable_dimensions, dataset.handle, name))

"The type of the values as xarray shows them, or with `raw` as they are stored."
function value_type(dataset::ZarrDataset, names::Variables, raw::Bool)
    return mapreduce(promote_type, listed(names)) do name
        @something(raw ? nothing : number_type(shown_code(dataset, name)), closing(eltype, dataset[name]))
    end
end

"The size of what is selected, with an axis for each dimension."
function selected_dims(dataset::ZarrDataset, names::Variables, labels::Ptr)
    rank, shape = Ref{Int32}(), Vector{Int64}(undef, C.ZARR_MAX_RANK)
    C.zarr_dataset_shape(dataset.handle, c_variable(names), labels, rank, shape)
    return reverse!(resize!(shape, rank[]))
end

"The same without the axes that a single label selects along."
function result_dims(dataset::ZarrDataset, names::Variables, labels::Ptr, @nospecialize(chosen::Tuple))
    dims = selected_dims(dataset, names, labels)
    single = String[String(dimension) for (dimension, label) in chosen if is_single(label)]
    return Tuple(deleteat!(dims, findall(in(single), variable_dimensions(dataset, first(listed(names))))))
end

function set_layout(labels::Ptr, dims::Vector{Int}, strides::Vector{Int64}, offset::Int)
    C.zarr_labels_set_memory_layout(labels, length(dims), reverse(dims), strides, offset)
end

"Whether a missing value is the only reason that they show as reals."
function holds_plain_integers(dataset::ZarrDataset, names::Variables)
    is_plain(array) = eltype(array) <: Union{Int64,UInt64} &&
                      !any(key -> haskey(array.attrs, key), ("scale_factor", "add_offset"))
    return all(name -> closing(is_plain, dataset[name]), listed(names))
end

"Reals would round them, and serve only to find the missing ones, which no integer can stand for."
function read_integers!(out::AbstractArray{S}, dataset::ZarrDataset, names::Variables, labels::Ptr) where {S}
    reals = read_labelled!(Array{Float64}(undef, size(out)), dataset, names, labels, Float64)
    any(isnan, reals) && throw(InexactError(:read, S, NaN))
    return read_labelled!(out, dataset, names, labels, any(<(0), reals) ? Int64 : UInt64)
end

function read_labelled!(out::AbstractArray{S}, dataset::ZarrDataset, names::Variables, labels::Ptr, T::Type) where {S}
    at = dataset.handle, c_variable(names), labels
    if S <: Stringlike || T <: Stringlike
        return receive_strings!(out, S <: Stringlike ? S : T, C.zarr_dataset_read_strings, at...)
    elseif S <: Union{CalendarDate,DateTime} && T <: Real
        texts = receive_strings!(Array{String}(undef, size(out)), String, C.zarr_dataset_read_strings, at...)
        return map!(parse_date, out, texts)
    elseif S <: AnyPeriod && T <: Real
        ticks = Array{Int64}(undef, size(out))
        C.zarr_dataset_read_durations(at..., as_text(S(1)), length(ticks), ticks)
        return map!(count -> count == typemin(Int64) ? convert(S, TimeDelta64{:ns}(count)) : S(count), out, ticks)
    elseif S <: Integer && T <: AbstractFloat && holds_plain_integers(dataset, names)
        return read_integers!(out, dataset, names, labels)
    end
    return receive!(out, T, dims_of(out)) do buffer
        set_layout(labels, dims_of(out), buffer.strides, buffer.offset)
        C.zarr_dataset_read(at..., arguments(buffer)...)
    end
end

"""
    read(dataset::ZarrDataset, name, [T], dimension => label...; raw=false)

Reads a variable, or a vector of them as a last axis, in the order asked for. A label is a number, string, date or
period, which drops its axis; a vector of those; [`Between`](@ref), [`Nearest`](@ref) or [`Positions`](@ref).

Values are unpacked, and NaN where missing; `raw` gives them as stored. With `T` as `CalendarDate`,
`DateTime` or `String`, a CF time gives dates. With a period such as `Hour`, a variable of durations gives those.
"""
function Base.read(dataset::ZarrDataset, names::Variables, S::Union{Type,Nothing}, chosen::Label...; raw::Bool=false)
    return with_labels(with_variables(names, chosen), raw) do labels
        T = value_type(dataset, names, raw)
        out = Array{something(S, T)}(undef, result_dims(dataset, names, labels, chosen))
        read_labelled!(out, dataset, names, labels, T)
        ndims(out) == 0 ? out[] : out
    end
end

Base.read(dataset::ZarrDataset, names::Variables, chosen::Label...; raw::Bool=false) =
    read(dataset, names, nothing, chosen...; raw)

"""
    read!(dataset::ZarrDataset, name, out, dimension => label...; raw=false)

As `read`, into `out`, which may be a view.
"""
function Base.read!(dataset::ZarrDataset, names::Variables, out::AbstractArray, chosen::Label...; raw::Bool=false)
    return with_labels(with_variables(names, chosen), raw) do labels
        check_fit(size(out), Tuple(selected_dims(dataset, names, labels)))
        read_labelled!(out, dataset, names, labels, value_type(dataset, names, raw))
    end
end

"""
    write(dataset::ZarrDataset, name, values, dimension => label...; raw=false)

The reverse of `read`. Without a label on the growing dimension, the values belong to the steps that were begun
last. They have the size of the selection, apart from axes of length 1, or are a vector.
"""
function Base.write(dataset::ZarrDataset, names::Variables, given, chosen::Label...; raw::Bool=false)
    values, T = as_array(given), value_type(dataset, names, raw)
    dims = dims_of(values)
    with_labels(with_variables(names, chosen), raw) do labels
        at = dataset.handle, c_variable(names), labels
        if T <: Stringlike || (is_textual(values) && !(T <: Ticks && eltype(values) <: Union{AnyDate,AnyPeriod}))
            set_layout(labels, dims, reverse(dense_strides(1, dims)), 0)
            texts = T === Bytes ? vec([String(Bytes(value)) for value in values]) : as_texts(values)
            C.zarr_dataset_write_strings(at..., length(texts), texts)
        else
            # T may be a real only because of a missing value, and would round large integers.
            is_integers = T <: AbstractFloat && !is_native(eltype(values)) && all(value -> value isa Int64, values)
            buffer = outgoing(T, is_integers ? Array{Int64}(values) : values, dims)
            set_layout(labels, dims, buffer.strides, buffer.offset)
            C.zarr_dataset_write(at..., arguments(buffer)...)
        end
    end
    return
end

"""
    positions(dataset, dimension => label)

Where the selected labels lie along a dimension that has a coordinate: an integer for a single label, and otherwise
a vector.
"""
function positions(dataset::ZarrDataset, chosen::Label)
    return with_labels((chosen,)) do labels
        name = String(first(chosen))
        out = Vector{Int64}(undef, prod(selected_dims(dataset, name, labels)))
        C.zarr_dataset_positions(dataset.handle, name, labels, length(out), out)
        is_single(last(chosen)) ? only(out) + 1 : out .+ 1
    end
end
