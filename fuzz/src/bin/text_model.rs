//! A model as text is refused, or is safe to use and comes back from what is written of it. The
//! corpus decides which format is explored.

#![no_main]

use posigram_files::model::{Format, Model, Style};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(model) = Model::parse(input) else { return };
    let view = model.view();
    posigram_fuzz::exercise_whole(view);
    for format in [Format::Json, Format::Dot] {
        let copy =
            Model::parse(&format.render(view, Style { stem: "", min_count: 0 }).unwrap()).unwrap();
        assert_eq!(copy.size(), model.size());
    }
});
