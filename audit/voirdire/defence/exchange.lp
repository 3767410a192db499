% Who attacks whom in the exchange on one finding. With the grounded semantics, it gives what stands.
% Input:  claim(C)             C is the finding
%         plea(P,Scheme,T)     P is an explanation, an exception or a waiver, made against T
%         rebuttal(R,Code,P)   R is a critical question that the evidence answers against P
% Output: att(A,B)             A attacks B
%         in(A), defeated(A)   from grounded.lp
%         standing(S)          justified, waived or rebutted
#defined rebuttal/3.
arg(C) :- claim(C).
arg(P) :- plea(P,_,_).
arg(R) :- rebuttal(R,_,_).

att(P,C) :- plea(P,_,C), claim(C).
att(R,P) :- rebuttal(R,_,P).
% An owner may knowingly forgo an alternative. The other rebuttals are matters of fact, and no reply touches them.
att(P,R) :- plea(P,waiver,R), rebuttal(R,alternative,_).

stands(Scheme) :- in(P), plea(P,Scheme,C), claim(C).
standing(justified) :- stands(Scheme), Scheme != waiver.
standing(waived) :- stands(waiver), not standing(justified).
standing(rebutted) :- not stands(_).
#show att/2. #show defeated/1. #show standing/1.
