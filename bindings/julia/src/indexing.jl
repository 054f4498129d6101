# Indexing, and views. A SubArray would fetch its elements one by one, so views have a type of their own.

"Selected elements of a stored array, in any shape."
struct ZarrView{T,N} <: Stored{T,N}
    array::ZarrArray{T}
    selection::Selection
    dims::Dims{N}
end

Base.size(view::ZarrView) = view.dims
Base.parent(view::ZarrView) = view.array
Base.length(x::Stored) = element_count(size(x))

"All elements of `x`, as a selection of its parent."
selection_of(array::ZarrArray) = whole(dims_of(array))
selection_of(view::ZarrView) = view.selection

within(::ZarrArray, dims, selection) = selection
within(view::ZarrView, dims, selection) = compose(view.selection, dims, selection)

in_memory(x::Blockwise) = Array(x)
in_memory(x) = x

result_size() = ()
result_size(index, rest...) = (size(index)..., result_size(rest...)...)

"Checks the indices, and gives them as `to_indices` does."
function checked_indices(x::AbstractArray, dims::Dims, given::Tuple)
    frame = CartesianIndices(dims)
    indices = to_indices(frame, map(in_memory, given))
    checkbounds(Bool, frame, indices...) || throw(BoundsError(x, given))
    return indices
end

"The selection of the parent, the size of the result, and whether that is a single element."
function resolve(x::Stored, given::Tuple)
    dims = size(x)
    indices, lengths = checked_indices(x, dims, given), collect(Int, dims)
    selection = within(x, lengths, select(lengths, indices))
    return selection, map(Int, result_size(indices...)), Val(indices isa Tuple{Vararg{Integer}})
end

function Base.getindex(x::Stored{T}, given...) where {T}
    selection, dims, is_single = resolve(x, given)
    values = Array{T}(undef, dims)
    read_selection!(values, parent(x), selection)
    return is_single isa Val{true} ? values[] : values
end

function Base.setindex!(x::Stored{T}, values, given...) where {T}
    selection, dims, is_single = resolve(x, given)
    if is_single isa Val{true}
        write_selection!(parent(x), selection, fill(values))
    elseif values isa AbstractArray
        check_fit(size(values), dims)
        assign!(ZarrView{T,ndims(values)}(parent(x), selection, size(values)), values)
    else
        throw(ArgumentError("to set many elements to one value, broadcast it with `.=`"))
    end
    return x
end

function Base.view(x::Stored{T}, given...) where {T}
    selection, dims, _ = resolve(x, given)
    return ZarrView{T,length(dims)}(parent(x), selection, dims)
end

function Base.reshape(x::Stored{T}, dims::Dims{N}) where {T,N}
    all(>=(0), dims) && element_count(dims) == length(x) ||
        throw(DimensionMismatch("cannot reshape an array of size $(size(x)) to $dims"))
    return ZarrView{T,N}(parent(x), selection_of(x), dims)
end

Base.vec(x::Stored) = reshape(x, (length(x),))

# Two objects may stand for one stored array. With this, `mightalias` sees that, also through wrappers.
function Base.dataids(x::Stored)
    array = parent(x)
    return (hash(rstrip(array.store.location * "/" * array.path, '/')),)
end
