package org.apache.spark.testbed

import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.Random

import com.fasterxml.jackson.databind.JsonNode

import org.apache.spark._
import org.apache.spark.rdd.{DeterministicLevel, RDD}
import org.apache.spark.shuffle.FetchFailedException

/** The stages that workload.py describes: an RDD for each, and one shuffle for all its readers. */
private class Graph(sc: SparkContext, description: JsonNode) {
  import Graph._

  private val stages = items(description).map(stage => stage.get("name").asText -> stage).toMap
  private val rdds = mutable.Map.empty[String, StageRdd]
  private val shuffles = mutable.Map.empty[String, Shuffle]

  // A cache must be asked for before the job that fills it.
  stages.values.filter(_.hasNonNull("cached")).foreach(s => rdd(s.get("cached").asText).cache())

  def shuffle(name: String): Shuffle = shuffles.getOrElseUpdate(name,
    new Shuffle(rdd(name), new HashPartitioner(stages(name).get("reducers").asInt)))

  def rdd(name: String): StageRdd = rdds.getOrElseUpdate(name, {
    val stage = stages(name)
    val cached = Option(stage.get("cached").textValue).map(s => new OneToOneDependency(rdd(s)))
    val parents = items(stage.get("parents")).map(parent => shuffle(parent.asText))
    new StageRdd(sc, parents ++ cached, stage).setName(name)
  })
}

private object Graph {
  type Row = (Int, Array[Byte])
  type Shuffle = ShuffleDependency[Int, Array[Byte], Array[Byte]]

  def items(list: JsonNode): Seq[JsonNode] = list.elements.asScala.toSeq
}

private case class StagePartition(index: Int, ms: Long, bytes: Long) extends Partition

/** A task reads all of its input, sleeps, and writes bytes that do not compress. */
private class StageRdd(sc: SparkContext, inputs: Seq[Dependency[_]], stage: JsonNode)
  extends RDD[Graph.Row](sc, inputs) {
  import Graph._

  private val SliceMs = 20L
  private val LongestBusySliceMs = 500L
  private val LongestRowBytes = 65536L

  private def shuffles: Seq[Shuffle] = dependencies.collect { case s: Shuffle @unchecked => s }

  override protected def getPartitions: Array[Partition] =
    Array.tabulate(stage.get("ms").size) { index =>
      StagePartition(index, stage.get("ms").get(index).asLong, stage.get("bytes").get(index).asLong)
    }

  override protected def getPreferredLocations(split: Partition): Seq[String] = {
    val tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
    shuffles.map(tracker.getPreferredLocationsForShuffle(_, split.index)).find(_.nonEmpty)
      .getOrElse(items(stage.get("preferred").path(split.index)).map(_.asText))
  }

  override protected def getOutputDeterministicLevel: DeterministicLevel.Value =
    if (stage.get("indeterminate").asBoolean) DeterministicLevel.INDETERMINATE
    else super.getOutputDeterministicLevel

  override def compute(split: Partition, task: TaskContext): Iterator[Row] = {
    val partition = split.asInstanceOf[StagePartition]
    val faults = items(stage.get("faults")).filter(selects(_, task))
    val ms = (partition.ms * faults.map(_.path("factor").asDouble(1)).product).round
    val failure = faults.find(_.has("as"))

    for (fault <- failure if fault.get("as").asText == "fetch_failed" && shuffles.nonEmpty) {
      work(fault.path("runs_for_ms").asLong(0), task)
      failFetch(split.index)
    }
    read(split, task)
    work(failure.fold(ms)(_.path("runs_for_ms").asLong(ms)), task)
    if (failure.nonEmpty) throw new RuntimeException("fail_task")
    rows(partition.bytes)
  }

  private def selects(fault: JsonNode, task: TaskContext): Boolean = Seq(
    "partition" -> task.partitionId(),
    "stage_attempt" -> task.stageAttemptNumber(),
    "attempt" -> task.attemptNumber(),
    "executor" -> SparkEnv.get.executorId
  ).forall { case (key, value) => !fault.has(key) || fault.get(key).asText == value.toString }

  /** A shuffle is split for its widest reader. A narrower one reads several blocks of each map. */
  private def blocks(shuffle: Shuffle, index: Int): (Int, Int) = {
    def start(index: Long) = (index * shuffle.partitioner.numPartitions / stage.get("ms").size).toInt
    (start(index), start(index + 1))
  }

  private def read(split: Partition, task: TaskContext): Unit = dependencies.foreach {
    case shuffle: Shuffle @unchecked =>
      val (start, end) = blocks(shuffle, split.index)
      val metrics = task.taskMetrics().createTempShuffleReadMetrics()
      SparkEnv.get.shuffleManager.getReader(shuffle.shuffleHandle, start, end, task, metrics)
        .read().foreach(_ => ())
    case cached =>
      cached.rdd.iterator(stagePartitionOf(cached.rdd, split.index), task).foreach(_ => ())
  }

  // An executor gets no RDD's list of partitions.
  private def stagePartitionOf(rdd: RDD[_], index: Int): Partition =
    rdd.asInstanceOf[StageRdd].getPartitions(index)

  private def failFetch(index: Int): Nothing = {
    val shuffle = shuffles.head
    val holders = SparkEnv.get.mapOutputTracker
      .getMapSizesByExecutorId(shuffle.shuffleId, blocks(shuffle, index)._1).toSeq
    val (holder, held) =
      holders.find(_._1.executorId != SparkEnv.get.executorId).getOrElse(holders.head)
    throw new FetchFailedException(holder, shuffle.shuffleId, -1L, held.head._3, index, "fail_task")
  }

  /** One long sleep would run on in a stopped process, which real work does not. */
  private def work(ms: Long, task: TaskContext): Unit = {
    var leftNs = ms * 1000000
    while (leftNs > 0) {
      task.killTaskIfInterrupted()
      val began = System.nanoTime()
      Thread.sleep(SliceMs.min(leftNs / 1000000 + 1))
      val sleptNs = System.nanoTime() - began
      if (sleptNs <= LongestBusySliceMs * 1000000) leftNs -= sleptNs
    }
  }

  private def rows(bytes: Long): Iterator[Row] = {
    val reducers = stage.get("reducers").asInt
    val each = (bytes / reducers).max(1)
    for (reducer <- Iterator.range(0, reducers); offset <- 0L until each by LongestRowBytes)
      yield (reducer, Random.nextBytes((each - offset).min(LongestRowBytes).toInt))
  }
}
