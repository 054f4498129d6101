use std::ops::Bound::{Excluded, Included};
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

use zarr::ErrorKind::Cancelled;
use zarr::{Result, Selection};

use crate::fixtures::{fails, memory, refused, table};

#[test]
fn selections_give_their_elements_in_order() -> Result<()> {
    let (array, all) = (table(&memory())?, Selection::all);
    let cases: [(Selection, &[usize], &[i32]); 8] = [
        (Selection::block(&[1, 2], &[2, 1]), &[2, 1], &[12, 22]),
        (all().index(0, 3), &[1, 5], &[30, 31, 32, 33, 34]),
        (all().range(0, ..=1).range(1, 3..), &[2, 2], &[3, 4, 13, 14]),
        (all().index(0, 0).stepped(1, 4, 3, -2), &[1, 3], &[4, 2, 0]),
        (all().indices(0, &[3, 0, 3]).index(1, 0).index(1, 1), &[3, 1], &[31, 1, 31]),
        (all().range(1, 2..2), &[4, 0], &[]),
        (Selection::points(&[[3, 4], [0, 1]]), &[2], &[34, 1]),
        (Selection::points(&[[0; 2]; 0]), &[0], &[]),
    ];
    for (selection, shape, values) in cases {
        assert_eq!(selection.shape(&array)?, shape, "{selection:?}");
        assert_eq!(array.read_selection::<i32>(&selection)?, values, "{selection:?}");
    }
    Ok(())
}

#[test]
fn a_selection_that_does_not_suit_is_refused() -> Result<()> {
    let (array, all) = (table(&memory())?, Selection::all);
    for (selection, words) in [
        (all().index(2, 0), "no axis 2"),
        (all().range(0, 2..9), "past the end"),
        (all().range(0, (Included(3), Excluded(1))), "starts at 3 but ends at 1"),
        (all().range(0, ..=usize::MAX), "too large"),
        (all().stepped(0, 0, 2, 0), "step"),
        (all().indices(1, &[5]), "5"),
        (Selection::block(&[0], &[1]), "has 1 axes, but the array has 2"),
        (Selection::block(&[0, 0], &[1]), "start and count"),
        (Selection::points(&[[1]]), "has 1 axes"),
        (Selection::points(&[vec![1, 1], vec![1], vec![1, 1, 1]]), "points differ in length"),
        (Selection::points(&[[1, 1]]).index(0, 0), "points"),
        (all().memory_strides(&[5, 1], 0), "memory strides"),
    ] {
        refused(array.read_selection::<i32>(&selection), words);
    }
    Ok(())
}

#[test]
fn writes_go_to_the_selected_elements() -> Result<()> {
    let array = table(&memory())?;
    array.write_selection(&Selection::all().index(0, 0).stepped(1, 4, 2, -4), &[-4, -9])?;
    array.write_selection(&Selection::points(&[[0, 2]]), &[-2])?;
    array.write_selection(&Selection::all().index(0, 1).memory_strides(&[0, 0], 0), &[7])?;
    assert_eq!(array.read::<i32>(&[0, 0], &[2, 5])?, [-9, 1, -2, 3, -4, 7, 7, 7, 7, 7]);
    Ok(())
}

#[test]
fn memory_strides_transpose_and_leave_a_halo() -> Result<()> {
    let (array, corner) = (table(&memory())?, Selection::block(&[1, 1], &[2, 2]));
    let mut field = [-1_i64; 9];
    array.read_selection_into(&corner.clone().memory_strides(&[1, 3], 4), &mut field)?;
    assert_eq!(field, [-1, -1, -1, -1, 11, 21, -1, 12, 22]);
    for (strides, offset, words) in
        [([1, 3], 5, "buffer"), ([-1, 3], 0, "buffer"), ([isize::MAX, 1], 0, "too large")]
    {
        refused(
            array.read_selection_into(&corner.clone().memory_strides(&strides, offset), &mut field),
            words,
        );
    }
    Ok(())
}

#[test]
fn progress_is_reported_on_the_callers_thread() -> Result<()> {
    let (array, mut reports) = (table(&memory())?, Vec::new());
    array.read_selection::<i32>(&Selection::all().on_progress(|done, total| {
        reports.push((done, total, thread::current().id()));
        ControlFlow::Continue(())
    }))?;
    let caller = thread::current().id();
    assert_eq!(reports.last(), Some(&(4, 4, caller)));
    assert!(reports.iter().all(|report| report.2 == caller));
    Ok(())
}

#[test]
fn progress_cancels() -> Result<()> {
    let (array, stop) = (table(&memory())?, Selection::all().on_progress(|_, _| ControlFlow::Break(())));
    fails(array.read_selection::<i32>(&stop), Cancelled, "cancelled");
    fails(array.write_selection(&stop, &[0; 20]), Cancelled, "cancelled");
    Ok(())
}

#[test]
fn a_panic_in_progress_reaches_the_caller_and_harms_nothing() -> Result<()> {
    let (array, mut is_first) = (table(&memory())?, true);
    let selection = Selection::all().index(1, 0).on_progress(|_, _| {
        if std::mem::take(&mut is_first) {
            panic::resume_unwind(Box::new("from progress"));
        }
        ControlFlow::Continue(())
    });
    let payload =
        panic::catch_unwind(AssertUnwindSafe(|| array.read_selection::<i32>(&selection))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"from progress"));
    assert_eq!(array.read_selection::<i32>(&selection)?, [0, 10, 20, 30]);
    Ok(())
}
