# From `dimension => label` pairs to a zarr_labels.

"""
    Between(first, last)

Selects all labels from one number, string, date or period to the other, both included, in that direction whichever
way the axis runs. `nothing` leaves an end open, and a date such as `"2000-02"` stands for that whole month.
"""
struct Between
    first::Union{Nothing,Real,Textual}
    last::Union{Nothing,Real,Textual}
end

"""
    Nearest(labels; tolerance=Inf)

Selects the label nearest to a number, date or period, or to each in a vector. `tolerance` is the greatest distance:
a number in the coordinate's units, or a period.
"""
struct Nearest{T}
    labels::T
    tolerance::Union{Real,Textual}

    Nearest(labels; tolerance::Union{Real,Textual}=Inf) = new{typeof(labels)}(labels, tolerance)
end

"""
    Positions(index)

Selects by position in place of label, with an integer or a range. Positions start at 1.
"""
struct Positions{T<:Union{Integer,OrdinalRange{<:Integer}}}
    index::T
end

const Label = Pair{<:Name}

"Whether it names one label rather than a list or a range, so that the axis is dropped."
is_single(label) = !(label isa Union{AbstractVector,Between})
is_single(label::Nearest) = is_single(label.labels)
is_single(label::Positions) = label.index isa Integer

set_label(labels::Ptr, dimension::String, label::Union{Number,Textual}) = set_label(labels, dimension, [label])

set_label(::Ptr, dimension::String, other) =
    throw(ArgumentError("$(repr(other)) cannot select along $(repr(dimension))"))

function set_label(labels::Ptr, dimension::String, list::AbstractVector)
    is_textual(list) && return C.zarr_labels_set_strings(labels, dimension, length(list), as_texts(list))
    numbers = native_numbers(list)
    C.zarr_labels_set_numbers(labels, dimension, length(numbers), memory_type(eltype(numbers)), numbers)
end

function set_label(labels::Ptr, dimension::String, label::Nearest)
    set_label(labels, dimension, label.labels)
    C.zarr_labels_set_tolerance(labels, dimension, c_label(label.tolerance)...)
end

function set_label(labels::Ptr, dimension::String, (; first, last)::Between)
    isnothing(first) && isnothing(last) && return
    C.zarr_labels_set_between(labels, dimension, c_label(first)..., c_label(last)...)
end

function set_label(labels::Ptr, dimension::String, (; index)::Positions)
    range = tidy(index isa Integer ? (index:index) : index)
    all(>=(1), (first(range), isempty(range) ? 1 : last(range))) ||
        throw(ArgumentError("positions along $(repr(dimension)) start at 1, so there is no $index"))
    C.zarr_labels_set_positions(labels, dimension, first(range) - 1, length(range), step(range))
end

function with_labels(f, @nospecialize(chosen::Tuple), raw::Bool=false)
    dimensions = String[String(first(pair)) for pair in chosen]
    allunique(dimensions) || throw(ArgumentError("a dimension is selected twice among $dimensions"))
    return temporary(C.zarr_labels, C.zarr_labels_new, C.zarr_labels_free) do labels
        for (dimension, pair) in zip(dimensions, chosen)
            set_label(labels, dimension, last(pair))
        end
        C.zarr_labels_set_raw(labels, raw)
        f(labels)
    end
end
