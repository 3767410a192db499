% Keep the extensions that answer a question. Used beside the encoding of a semantics.
% Input: seeking      some wanted argument must be accepted
%        wanted(A)
%        barred(A)    A must not be accepted
%        opposed(A)   an accepted argument must attack A
#defined seeking/0. #defined wanted/1. #defined barred/1. #defined opposed/1.
:- seeking, not in(A) : wanted(A).
:- barred(A), in(A).
:- opposed(A), not defeated(A).
