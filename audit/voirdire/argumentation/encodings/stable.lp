% Stable semantics (Dung 1995, Definition 13): a set that attacks exactly what it leaves out.
% Input:  arg(A)       A is an argument
%         att(A,B)     A attacks B
% Output: in(A)        A is accepted; one answer set per extension, possibly none
%         defeated(A)  an accepted argument attacks A
#defined arg/1. #defined att/2.
in(A) :- arg(A), not defeated(A).
defeated(B) :- in(A), att(A,B).
#show in/1.
