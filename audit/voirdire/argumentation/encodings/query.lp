% Keep the extensions that answer a question. Used beside the encoding of a semantics.
% Input: asking       the question is in force; assumed true or false for each solve
%        seeking      some wanted argument must be accepted
%        wanted(A)
%        barred(A)    A must not be accepted
%        opposed(A)   an accepted argument must attack A
#defined seeking/0. #defined wanted/1. #defined barred/1. #defined opposed/1.
#external asking. [free]
:- asking, seeking, not in(A) : wanted(A).
:- asking, barred(A), in(A).
:- asking, opposed(A), not defeated(A).
