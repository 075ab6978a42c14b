"""Retrains everything in `nl_frontend/models`: python -m nl_frontend.training QUESTIONS."""

import argparse
import logging
import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from mediator import MediatorError
from nl_frontend.candidates import runtime
from nl_frontend.candidates.features import features
from nl_frontend.classify import training as classifier
from nl_frontend.decline import training as decline
from nl_frontend.rank import WEIGHTS
from nl_frontend.rank.lstm import training as baselines
from nl_frontend.rank.lstm import trees
from nl_frontend.training.batches import batches
from nl_frontend.training.corpus import Corpus
from nl_frontend.training.examples import Example
from nl_frontend.training.export import export, rounded_words
from nl_frontend.training.fit import BATCH, fit
from nl_frontend.training.network import WORDS, Network
from nl_frontend.training.ranking import fit_ranker, held_out_beams
from nl_frontend.training.spider import HELD_OUT, prepared, records
from nl_frontend.training.synthetic.world import domains

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
LESSONS = 240_000

log = logging.getLogger("training")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m nl_frontend.training", description=__doc__)
    parser.add_argument("questions", type=Path, help="the folder that holds spider, lcquad1 and lcquad2")
    parser.add_argument("--lessons", type=int, default=LESSONS, help="how many examples the network sees")
    arguments = parser.parse_args()
    spider = arguments.questions / "spider"
    if not (spider / "train.jsonl.gz").exists():
        parser.error(f"{arguments.questions} has no spider/train.jsonl.gz")
    try:
        trees.parser()  # needed last, so missed now rather than in two hours
    except MediatorError as error:
        parser.error(str(error))
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S", level=logging.ERROR)
    log.setLevel(logging.INFO)

    classifier.train(arguments.questions)
    questions = [each for each in records(spider / "train.jsonl.gz") if each["status"] != "no_database"]
    corpus, held_out = Corpus(questions), {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sorted({each["db"] for each in questions}):
            log.info("Reading %s", name)
            corpus.add_database(name, database := prepared(spider, name, Path(scratch)))
            if name in HELD_OUT:
                held_out[name] = database
        log.info("Making up questions about ontologies")
        for name in domains():
            corpus.add_domain(name)

        # The shipped network is replaced only by a finished one.
        (staged := Path(scratch, "generator")).mkdir()
        train_generator(corpus.lessons(arguments.lessons), staged)
        shutil.copytree(staged, runtime.FOLDER, dirs_exist_ok=True)
        log.info("Fitting the ranker")
        fit_ranker(list(held_out_beams(corpus, held_out))).save(runtime.FOLDER / WEIGHTS)
        log.info("Fitting the baseline rankers")
        baselines.train(baselines.choices_of(x[0] for x in corpus.spider if x[0].source not in HELD_OUT))
        log.info("Fitting the model that declines")
        decline.train(held_out, questions)


def train_generator(lessons: Sequence[Example], folder: Path) -> None:
    """On a GPU if there is one."""
    torch.manual_seed(0)
    shutil.copyfile(hf_hub_download(PRETRAINED, "tokenizer.json"), folder / "tokenizer.json")
    pretrained = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    pretrained[WORDS] = rounded_words(pretrained[WORDS], folder)
    with np.load(folder / "words.npz") as words:
        read = partial(
            features, spelling=runtime.spelling(folder / "tokenizer.json"), vectors=words["vectors"]
        )
    network = Network(pretrained).to("cuda" if torch.cuda.is_available() else "cpu")
    steps = -(-len(lessons) // BATCH)
    for step, loss in enumerate(fit(network, batches(lessons, read, BATCH, Random(0)), steps)):
        if step % 25 == 0:
            log.info("Step %d of %d, loss %.2f", step, steps, loss)
    export(network, folder)


if __name__ == "__main__":
    main()
