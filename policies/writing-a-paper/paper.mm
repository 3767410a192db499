% Three agents write a paper: the lead outlines it, a contributor fills it in, and a checker approves it.
ROLES:
lead: leading; outline; draft; submitted.
contributor: contributing; methods; figures.
checker: checking; approval.

OBJECTIVES:
submitted: draft; approval.
draft: outline; methods; figures.
outline.
methods.
figures.
approval.

DEPENDENCIES:
contributor > lead: outline.
lead > contributor: methods.
lead > contributor: figures.
checker > lead: draft.
lead > checker: approval.

OBLIGATIONS:
lead: outline < draft | true.
contributor: methods < draft | outline.
contributor: figures < draft | outline.
lead: draft < submitted | methods, figures.
checker: approval < submitted | draft.
lead: submitted < false | approval.
