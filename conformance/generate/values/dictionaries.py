"""Names and texts that real repositories have, and that a program may therefore treat specially."""

# The common ones are also tried where a request has room for only one.
COMMON_FOLDERS = (
    "docs examples tests fixtures vendor build dist generated scripts assets .github migrations".split()
)
COMMON_SUFFIXES = ".md .txt .rst .json .lock .png .svg .csv .yml .pyi .snap .min.js".split()
FOLDERS = """src lib pkg app apps packages services internal cmd core common shared utils api web ui client
    server docs doc documentation site wiki man notes examples example samples demo tutorials notebooks test
    tests testing spec specs __tests__ __mocks__ __snapshots__ snapshots fixtures testdata mocks stubs e2e
    integration unit benchmarks bench perf stories golden coverage htmlcov reports results vendor vendored
    _vendor third_party third-party thirdparty 3rdparty external extern deps contrib Pods node_modules
    bower_components site-packages venv .venv env .env virtualenv .tox .nox .eggs pkg.egg-info build _build
    dist out output target bin obj release debug artifacts generated gen __generated__ autogen proto .next
    .nuxt .turbo .gradle .terraform .cache cache .pytest_cache .mypy_cache .ruff_cache .hypothesis tmp temp
    .tmp scratch sandbox playground experimental wip draft old legacy deprecated archive backup log logs var
    data datasets assets static public media images img fonts resources templates styles locale locales i18n
    translations types typings include scripts tools hack private local changelog.d .idea .vscode
    .devcontainer .claude .cursor .husky .changeset .prd_plugin .hg .svn CVS Docs Tests""".split()
SUFFIXES = """.py .pyi .pyx .pyc .ipynb .js .jsx .mjs .cjs .ts .tsx .d.ts .vue .go .rs .c .h .cpp .java .kt
    .cs .rb .php .swift .sh .bat .ps1 .sql .proto .graphql .tf .html .css .scss .j2 .tmpl .in .md .mdx
    .markdown .rst .txt .adoc .tex .pdf .docx .xlsx .csv .tsv .jsonl .xml .parquet .pkl .npy .db .sqlite .dat
    .po .pot .mo .png .jpg .jpeg .gif .svg .ico .webp .mp4 .woff2 .ttf .zip .gz .tar.gz .whl .jar .class .o .a
    .so .dll .exe .bin .wasm .min.js .min.css .map .js.map .bundle.js .snap .golden .expected .stories.tsx
    .spec.ts .test.js _test.py _test.go _pb2.py _pb2_grpc.py .pb.go .generated.ts _generated.py .gen.go
    .g.dart .log .out .tmp .temp .bak .old .orig .rej .swp .swo ~ .pid .cache .patch .diff .example .sample
    .local .pem .key .crt .MD .PY .TXT""".split()
FILES = """README README.md readme.txt LICENSE LICENSE.txt COPYING NOTICE AUTHORS CHANGELOG.md CHANGES.rst
    NEWS HISTORY.md CONTRIBUTING.md CODE_OF_CONDUCT.md SECURITY.md CODEOWNERS TODO VERSION AGENTS.md CLAUDE.md
    __init__.py __main__.py __version__.py _version.py version.py main.py index.js index.ts mod.rs doc.go
    py.typed test_it.py .DS_Store Thumbs.db desktop.ini .gitkeep .keep .mailmap .editorconfig .coverage tags
    coverage.xml junit.xml nohup.out core CACHEDIR.TAG pyvenv.cfg .#lock.py #saved.py# ._fork.py ~$open.docx
    _private.py .hidden.py tmp_x.py scratch.py local_settings.py secrets.py plan.json""".split()
# A careful planner may run everything for one of these, and its plan then shows nothing of the other files.
SETTINGS = """package.json package-lock.json yarn.lock pnpm-lock.yaml poetry.lock uv.lock Pipfile.lock
    Cargo.lock go.sum go.mod Gemfile.lock composer.lock Cargo.toml pyproject.toml setup.py setup.cfg tox.ini
    pytest.ini conftest.py requirements.txt requirements-dev.txt tsconfig.json jest.config.js Makefile
    Dockerfile docker-compose.yml .env .env.local .gitlab-ci.yml .github/workflows/ci.yml .github/notes.md
    Jenkinsfile .circleci/config.yml .pre-commit-config.yaml .eslintrc .python-version
    migrations/0001_initial.py db/migrate/first.rb config/app.py settings.py deploy/run.py infra/stack.py
    ci/run.py schema.json values.yaml data.toml config.json""".split()
STEMS = "index main utils helpers models config types constants readme license test mock setup".split()
# Each is misread by some shell, parser, language or git command.
AWKWARD = """-rf --help "quoted".py it's.py star*.py what?.py [id].js :colon.py :(top)magic.py #hash.py
    !bang.py $HOME.py 100%s.py %2e%2e a;b&c.py <b>.py {a,b}.py @at.py esc\x1b[31m.py \ufeffbom.py \ufffd.py
    __proto__ constructor HEAD main null true 007 .gitx x.git ..dots ... a..b.py ~ back\\slash.py C:drive.py
    caf\u00e9.py e\u0301.py \u65e5\u672c\u8a9e.py \U0001f600.py""".split()
AWKWARD += ["a b.py", " leading.py", "trailing.py ", "tab\there.py", "a -> b.py", "M  x.py", "x (copy).py"]
AWKWARD += ["line\u2028sep.py", "next\x85line.py", "del\x7f.py", "new\nline.py", "return\r.py", "ends\n"]
# Each group is in an order that another way of sorting gets wrong, or holds names that something conflates.
LOOKALIKES = (
    ("\uff5e", "\U0001f600"),  # UTF-16 code units
    ("x/\ue000", "x/\U00010000"),
    ("Zebra", "_under", "apple", "z", "\u00e4"),  # locales
    ("x-y", "x.y", "x/y", "x0"),  # segment by segment, and git's own order for folders
    ("10", "9"),  # natural order, and JavaScript's for keys that look like numbers
    ("caf\u00e9", "cafe\u0301"),  # Unicode normalisation
    ("Case", "case", "ch", "d", "i", "I"),
)
NOT_UTF8 = ("caf\udce9.py", "bad\udcff/inner.py", "\udced\udca0\udc80.py")
# The first twelve are comments.
HEADERS = """# @generated|// Code generated by protoc-gen-go. DO NOT EDIT.|# AUTO-GENERATED FILE
# Generated by the protocol buffer compiler.  DO NOT EDIT!|# This file is automatically generated
# autogenerated|// <auto-generated />|# Generated by Django 5.0|/* eslint-disable */|# pragma: no cover
# SPDX-License-Identifier: MIT|# Copyright (c) 2024|#!/bin/sh|#!/usr/bin/env python3|# flake8: noqa|# fmt: off
# -*- coding: latin-1 -*-|# type: ignore|# pylint: skip-file|// @ts-nocheck|//go:build ignore|# TODO: WIP|---
# DEPRECATED|# vendored|version https://git-lfs.github.com/spec/v1|<<<<<<< HEAD|<?xml version="1.0"?>|%PDF-1.7
<!DOCTYPE html>|\udc89PNG\r|PK\x03\x04|\x7fELF\0|GIF89a|\ufeff|\udcff\udcfea\0""".replace("\n", "|").split(
    "|"
)
BRANCHES = """master develop dev trunk next staging production stable release release/1.2 hotfix/urgent
    feature/x fix/typo docs/readme chore/deps wip wip/idea draft/x experiment/x dependabot/pip/x renovate/all
    gh-pages v1 v1.2.3 v2.0.0-rc.1 nightly latest 20240131 deadbeef origin/main""".split()
REMOTES = "upstream fork github gitlab heroku mirror backup company Origin my-fork".split()
MESSAGES = """[skip ci]|[ci skip]|[no ci]|[skip tests]|[no-test]|WIP:|fixup!|docs:|chore(release): 1.2.3
style:|Revert "x"|Merge branch 'main'|Bump x from 1 to 2|skip-checks: true""".replace("\n", "|").split("|")
# They change what git archives, shows or merges, and never what has changed.
ATTRIBUTES = """linguist-generated linguist-generated=true linguist-vendored linguist-documentation
    export-ignore export-subst -diff -merge merge=ours -delta""".split()
OTHER_IGNORE_FILES = (
    ".dockerignore .npmignore .prettierignore .eslintignore .ignore .hgignore .testignore".split()
)
