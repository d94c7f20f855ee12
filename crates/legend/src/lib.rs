//! Legend files, which give each function its group, colour and description.
